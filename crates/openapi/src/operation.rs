//! One form for the operations of every OpenAPI version.

mod body;
mod parameter;
mod response;
mod server;
mod swagger;
mod upload;

use std::sync::Arc;

use http::Method;
use smol_str::SmolStr;

pub use self::{
    body::{Body, BodyFormat},
    parameter::{Location, Parameter},
};
pub(crate) use self::{
    body::{Encoding, Holds},
    parameter::{Serialization, Style},
};
use crate::{BrokenOperation, Fault, Reader, Shape, Types, request::Template, tree::Node};

const METHODS: [&str; 9] = ["GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY"];

/// One method on one path.
#[derive(Debug)]
pub struct Operation {
    /// Its `operationId`.
    pub id: Option<SmolStr>,
    /// The HTTP method.
    pub method: Method,
    /// The path template, as the document has it.
    pub path: SmolStr,
    /// Its `summary`.
    pub summary: Option<SmolStr>,
    /// Its `description`.
    pub description: Option<SmolStr>,
    /// Whether it is deprecated.
    pub deprecated: bool,
    /// The path's parameters and its own, in document order.
    pub parameters: Vec<Parameter>,
    /// What it takes as a body.
    pub body: Option<Body>,
    pub(crate) template: Template,
    pub(crate) declaration: Node,
    /// The nearest `servers` list.
    pub(crate) servers: Node,
}

impl Operation {
    /// Its `tags`.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.declaration.get("tags").items().iter().filter_map(Node::text).map(SmolStr::as_str)
    }

    /// The method and path, with the operationId if there is one, for messages.
    pub fn place(&self) -> String {
        place(self.method.as_str(), &self.path, &self.declaration)
    }
}

fn place(method: &str, path: &str, declaration: &Node) -> String {
    match declaration.get("operationId").text() {
        Some(id) => format!("{method} {path} ({id})"),
        None => format!("{method} {path}"),
    }
}

impl Reader<'_> {
    /// Every operation, in document order.
    pub fn operations(&mut self) -> Vec<Result<Operation, BrokenOperation>> {
        let document = self.document;
        let mut operations = Vec::new();
        for (path, item) in document.paths.members().iter().filter(|(path, _)| !path.starts_with("x-")) {
            let item = match self.path_item(item) {
                Ok(item) => item,
                Err(fault) => {
                    operations.push(Err(BrokenOperation { place: path.to_string(), fault }));
                    continue;
                }
            };
            let usual = item.members().iter().filter_map(|(key, declaration)| {
                Some((*METHODS.iter().find(|method| key.eq_ignore_ascii_case(method))?, declaration))
            });
            let others =
                item.get("additionalOperations").members().iter().map(|(key, value)| (key.as_str(), value));
            for (method, declaration) in usual.chain(others) {
                let broken = |fault| BrokenOperation { place: place(method, path, declaration), fault };
                operations.push(self.operation(method, path, &item, declaration).map_err(broken));
            }
        }
        operations
    }

    /// A path item, with what stands beside its `$ref` laid over what that points at.
    fn path_item(&self, item: &Node) -> Result<Node, Fault> {
        let target = self.document.follow(item)?;
        match target.as_object() {
            Some(object) if target.identity() != item.identity() => {
                let inherited = target.members().iter().filter(|(key, _)| item.get(key).is_null());
                Ok(Node::object(inherited.chain(item.members()).cloned(), object.file))
            }
            None if !target.is_null() => Err(Fault::Invalid("the path item is not an object".into())),
            _ => Ok(target),
        }
    }

    fn operation(
        &mut self,
        method: &str,
        path: &SmolStr,
        item: &Node,
        declared: &Node,
    ) -> Result<Operation, Fault> {
        let document = self.document;
        let declaration = document.follow(declared)?;
        if declaration.as_object().is_none() {
            return Err(Fault::Invalid("the operation is not an object".into()));
        }
        let declared = self.declared_parameters(item, &declaration)?;
        let mut parameters = Vec::with_capacity(declared.len());
        for parameter in &declared {
            parameters.extend(self.parameter(parameter)?);
        }
        // Documents that call themselves OpenAPI 3 are also seen with Swagger's body parameters.
        let body = match declaration.get("requestBody") {
            Node::Null => self.swagger_body(&declared, &declaration)?,
            body => self.request_body(body)?,
        };
        let nearest = |key| [&declaration, item].into_iter().find_map(|node| node.get(key).prose());
        let servers = [&declaration, item, &document.root].map(|node| node.get("servers"));
        let servers = servers.into_iter().find(|list| !list.items().is_empty()).cloned().unwrap_or_default();
        Ok(Operation {
            id: declaration.get("operationId").prose(),
            method: method.parse().map_err(|_| Fault::Invalid("that is not an HTTP method".into()))?,
            path: path.clone(),
            summary: nearest("summary"),
            // The path's description must not displace the operation's own summary.
            description: match declaration.get("summary").prose() {
                Some(_) => declaration.get("description").prose(),
                None => nearest("description"),
            },
            deprecated: declaration.get("deprecated").is_true(),
            template: bind_template(path, &mut parameters)?,
            parameters,
            body,
            servers,
            declaration,
        })
    }
}

/// Makes the path parameters agree with the path: the path decides what a request needs.
fn bind_template(path: &str, parameters: &mut Vec<Parameter>) -> Result<Template, Fault> {
    let template = Template::parse(path, parameters)?;
    parameters.retain(|parameter| {
        parameter.location != Location::Path || template.names().any(|name| name == parameter.name)
    });
    for name in template.names() {
        if !parameters.iter().any(|parameter| parameter.location == Location::Path && parameter.name == name)
        {
            parameters.push(Parameter {
                name: name.into(),
                location: Location::Path,
                required: true,
                shape: Arc::new(Shape::of(Types::STRING)),
                keeps_slashes: false,
                serialization: Serialization::default_for(Location::Path),
            });
        }
    }
    Ok(template)
}
