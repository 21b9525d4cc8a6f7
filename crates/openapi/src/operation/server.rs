//! The base URL that a document gives an operation.

use smol_str::SmolStr;
use url::Url;

use crate::{Document, Fault, Operation, tree::Node};

impl Document {
    /// The first server of the operation, of its path or of the document. `chosen` gives values for
    /// server variables, in place of their defaults.
    pub fn server(&self, operation: &Operation, chosen: &[(String, String)]) -> Result<Url, Fault> {
        let written = match operation.servers.items().first() {
            Some(server) => substitute(server, chosen)?,
            None if self.is_swagger => self.swagger_server(operation),
            None => "/".into(),
        };
        let mut url = Url::options().base_url(self.source().url()).parse(&written).map_err(|error| {
            Fault::Invalid(match error {
                url::ParseError::RelativeUrlWithoutBase if written == "/" => {
                    "the document names no server".into()
                }
                url::ParseError::RelativeUrlWithoutBase => {
                    format!("its server, {written}, is not an absolute URL")
                }
                _ => format!("its server, {written}, is not a URL: {error}"),
            })
        })?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Fault::Invalid(format!("its server, {written}, is not an HTTP URL")));
        }
        // What opened the document is not for the API. HTTP URLs always take these changes.
        let _ = (url.set_username(""), url.set_password(None));
        Ok(url)
    }

    /// The names of the variables in the operation's server.
    pub fn server_variables<'o>(&self, operation: &'o Operation) -> impl Iterator<Item = &'o str> {
        let first = operation.servers.items().first();
        first.and_then(|server| server.get("url").text()).into_iter().flat_map(|url| placeholders(url))
    }

    fn swagger_server(&self, operation: &Operation) -> String {
        let base_path = self.root.get("basePath").text().map_or("", |path| path.trim_start_matches('/'));
        let Some(host) = self.root.get("host").prose() else { return format!("/{base_path}") };
        let host = host.trim_end_matches('/');
        if host.contains("://") {
            return format!("{host}/{base_path}");
        }
        let schemes: Vec<&str> =
            self.media_types(&operation.declaration, "schemes").map(SmolStr::as_str).collect();
        // A server that hands out its own document has shown which scheme it speaks.
        let own = self
            .source()
            .url()
            .filter(|url| url.authority().rsplit('@').next() == Some(host))
            .map(Url::scheme);
        let scheme = match own {
            Some(scheme) if schemes.is_empty() || schemes.contains(&scheme) => scheme,
            _ if schemes.contains(&"http") && !schemes.contains(&"https") => "http",
            _ => "https",
        };
        format!("{scheme}://{host}/{base_path}")
    }
}

fn placeholders(url: &str) -> impl Iterator<Item = &str> {
    url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn substitute(server: &Node, chosen: &[(String, String)]) -> Result<String, Fault> {
    let template = server.get("url").text().map_or("", |url| url.trim());
    let mut url = if template.is_empty() { "/" } else { template }.to_owned();
    for name in placeholders(template) {
        let variable = server.get("variables").get(name);
        let allowed: Vec<&str> =
            variable.get("enum").items().iter().filter_map(Node::text).map(SmolStr::as_str).collect();
        let value = match chosen.iter().rfind(|(key, _)| key == name) {
            Some((_, value)) if allowed.is_empty() || allowed.contains(&value.as_str()) => value.as_str(),
            Some(_) => {
                return Err(Fault::Invalid(format!(
                    "the server variable {name} must be one of {}",
                    allowed.join(", ")
                )));
            }
            None => (variable.get("default").text())
                .ok_or_else(|| Fault::Invalid(format!("the server variable {name} has no default")))?,
        };
        url = url.replace(&format!("{{{name}}}"), value);
    }
    Ok(url)
}
