//! The names, files and nodes that code uses.

use smallvec::SmallVec;
use tree_sitter::Node;

use crate::{
    Load, Loading, Name, NodeLiteral, Receiver, Role, Use,
    reader::{Reader, children, deeper, unquoted},
};

const NODE_GETTERS: [&str; 3] = ["get_node", "get_node_or_null", "has_node"];
const NODE_SEARCHES: [&str; 2] = ["find_child", "find_parent"];
/// Functions whose first argument names a method.
const BY_NAME: [&str; 4] = ["call", "call_deferred", "callv", "has_method"];

/// One part of `a.b(c).d`.
struct Link<'s, 't> {
    node: Node<'t>,
    name: Option<&'s str>,
    arguments: Option<Node<'t>>,
}

impl<'s> Reader<'s> {
    pub(crate) fn code(&mut self, node: Node<'_>) {
        match node.kind() {
            "name" | "integer" | "float" | "string" | "string_name" | "annotations" | "annotation" => {}
            "node_path" => self.node_literal(node, unquoted(self.text(node)), false),
            "identifier" | "call" => self.chain(&[self.link(node)], Role::Mention),
            "attribute" => self.attribute(node, Role::Mention),
            "await_expression" => children(node).for_each(|awaited| match awaited.kind() {
                "identifier" => self.chain(&[self.link(awaited)], Role::Connect),
                "attribute" => self.attribute(awaited, Role::Connect),
                _ => self.code(awaited),
            }),
            "get_node" => self.node_literal(node, self.shorthand(node), true),
            "parameters" => children(node).for_each(|parameter| {
                self.declare(parameter, children(parameter).next().unwrap_or(parameter));
                self.code(parameter);
            }),
            kind => {
                let is_declaration =
                    matches!(kind, "variable_statement" | "const_statement" | "for_statement");
                if let Some(name) = is_declaration
                    .then(|| node.child_by_field_name("name").or(node.child_by_field_name("left")))
                    .flatten()
                {
                    self.declare(node, name);
                }
                let is_choice = kind == "binary_operator"
                    && matches!(self.field(node, "op"), Some("and" | "or" | "&&" | "||"));
                let is_block =
                    matches!(kind, "if_statement" | "for_statement" | "while_statement" | "pattern_section");
                let is_branch = is_block
                    || is_choice
                    || matches!(kind, "elif_clause" | "pattern_guard" | "conditional_expression");
                let step = u32::from(is_block || kind == "lambda");
                self.measures.cyclomatic += u32::from(is_branch);
                self.depth += step;
                self.measures.nesting = self.measures.nesting.max(self.depth);
                self.parts(node);
                self.depth -= step;
            }
        }
    }

    pub(crate) fn parts(&mut self, node: Node<'_>) {
        deeper(|| children(node).for_each(|child| self.code(child)));
    }

    fn declare(&mut self, declaration: Node<'_>, name: Node<'_>) {
        let variable = self.variable(declaration, None);
        self.locals.insert(self.text(name), variable.type_hint.or(variable.inferred));
    }

    fn link<'t>(&self, node: Node<'t>) -> Link<'s, 't> {
        let (name, arguments) = match node.kind() {
            "identifier" => (Some(node), None),
            "call" | "attribute_call" => (node.named_child(0), node.child_by_field_name("arguments")),
            "attribute_subscript" => (node.named_child(0), None),
            _ => (None, None),
        };
        Link {
            node,
            name: name.filter(|name| name.kind() == "identifier").map(|name| self.text(name)),
            arguments,
        }
    }

    fn attribute(&mut self, node: Node<'_>, last: Role) {
        let links: SmallVec<[_; 4]> = children(node).map(|link| self.link(link)).collect();
        let is_own =
            links.first().is_some_and(|first| first.name == Some("self") && first.arguments.is_none());
        if is_own && links.len() > 1 {
            // `self.speed` is the member even where a local variable has its name.
            let hidden = links[1].name.and_then(|name| self.locals.remove_entry(name));
            self.chain(&links[1..], last);
            self.locals.extend(hidden);
        } else {
            self.chain(&links, last);
        }
    }

    fn chain(&mut self, links: &[Link<'s, '_>], last: Role) {
        let mut receiver = Receiver::Own;
        for (at, link) in links.iter().enumerate() {
            let local = link
                .name
                .filter(|_| at == 0 && link.arguments.is_none())
                .and_then(|name| self.locals.get(name));
            let next = match (local, link.name, link.arguments) {
                _ if at > 0 => Receiver::Unknown,
                (Some(known), ..) => known.clone().map_or(Receiver::Unknown, Receiver::Named),
                (_, Some(name), None) if link.node.kind() == "identifier" => Receiver::Named(name.into()),
                (_, Some(name), Some(arguments)) if NODE_GETTERS.contains(&name) => {
                    self.first_literal(arguments).map_or(Receiver::Unknown, |(_, path)| Receiver::Node(path))
                }
                _ if link.node.kind() == "get_node" => Receiver::Node(self.shorthand(link.node)),
                _ => Receiver::Unknown,
            };
            match (link.name, link.arguments) {
                _ if local.is_some() => {}
                (Some(name), Some(arguments)) => self.call(name, &receiver, arguments),
                (Some(name), None) => {
                    let role = match links.get(at + 1).map(|after| {
                        (after.name, after.arguments.and_then(|given| self.first_literal(given)))
                    }) {
                        Some((Some("connect"), None)) => Role::Connect,
                        Some((Some("emit"), _)) => Role::Emit,
                        Some(_) => Role::Mention,
                        None => last,
                    };
                    self.note(name, &receiver, role, link.node);
                    if link.node.kind() == "attribute_subscript" {
                        deeper(|| children(link.node).skip(1).for_each(|index| self.code(index)));
                    }
                }
                (None, Some(_)) => self.parts(link.node),
                (None, None) => deeper(|| self.code(link.node)),
            }
            receiver = next;
        }
    }

    fn call(&mut self, name: &str, receiver: &Receiver, arguments: Node<'_>) {
        self.note(name, receiver, Role::Call, arguments);
        let (is_own, literal) = (*receiver == Receiver::Own, || self.first_literal(arguments));
        let is_loader = matches!(receiver, Receiver::Named(class) if class == "ResourceLoader");
        match name {
            "preload" if is_own => self.load(Loading::Preload, arguments),
            "load" | "load_threaded_request" if is_own || is_loader => self.load(Loading::Load, arguments),
            "change_scene_to_file" => self.load(Loading::Load, arguments),
            "emit_signal" => self.note(
                &literal().map(|(_, signal)| signal).unwrap_or_default(),
                receiver,
                Role::Emit,
                arguments,
            ),
            "connect" if let Some((_, signal)) = literal() => {
                self.note(&signal, receiver, Role::Connect, arguments)
            }
            "connect" if is_own => self.note("", receiver, Role::Connect, arguments),
            "yield" if is_own => {
                self.complain(arguments, "godot_3_syntax", "Godot 4 has `await` for `yield`".into(), true)
            }
            _ if BY_NAME.contains(&name)
                && let Some((_, method)) = literal() =>
            {
                self.note(&method, receiver, Role::Call, arguments)
            }
            _ if (NODE_GETTERS.contains(&name) || NODE_SEARCHES.contains(&name))
                && let Some((node, path)) = literal() =>
            {
                self.node_literal(node, path, is_own && NODE_GETTERS.contains(&name));
            }
            // A path that is put together cannot be rewritten, but its start tells which node it may mean.
            _ if (name == "NodePath" || NODE_GETTERS.contains(&name))
                && let Some((node, start)) =
                    children(arguments).next().and_then(|whole| self.leading(whole)) =>
            {
                self.node_literal(node, start, false);
            }
            _ => {}
        }
        self.parts(arguments);
    }

    fn first_literal<'t>(&self, arguments: Node<'t>) -> Option<(Node<'t>, Name)> {
        let first = children(arguments).next()?;
        Some((first, self.literal(first)?))
    }

    /// The literal that an expression starts with.
    fn leading<'t>(&self, whole: Node<'t>) -> Option<(Node<'t>, Name)> {
        std::iter::successors(Some(whole), |part| part.named_child(0))
            .find_map(|part| Some((part, self.literal(part)?)))
    }

    pub(crate) fn load(&mut self, how: Loading, arguments: Node<'_>) {
        let Some(whole) = children(arguments).next() else { return };
        let load = match self.literal(whole) {
            Some(path) => Load { how, path, line: self.line(whole) },
            None => {
                let start = self.leading(whole).map(|(_, start)| start);
                let path = start
                    .as_deref()
                    .and_then(|start| start.split(['%', '{']).next())
                    .unwrap_or_default()
                    .into();
                Load { how: Loading::Computed, path, line: self.line(whole) }
            }
        };
        self.script.loads.push(load);
    }

    /// The path in `$A/B`, `$"A b"` or `%A`.
    fn shorthand(&self, node: Node<'_>) -> Name {
        let (sign, rest) = self.text(node).split_at_checked(1).unwrap_or_default();
        let path = if rest.ends_with(['"', '\'']) { unquoted(rest) } else { rest.into() };
        if sign == "%" { format!("%{path}").into() } else { path }
    }

    fn node_literal(&mut self, node: Node<'_>, path: Name, is_own: bool) {
        if self.script.node_literals.last().is_some_and(|last| last.span == node.byte_range()) {
            return;
        }
        // An inner class is some other object.
        let is_own = is_own && self.owner.is_none();
        self.script.node_literals.push(NodeLiteral {
            path,
            is_own,
            span: node.byte_range(),
            line: self.line(node),
        });
    }

    fn note(&mut self, name: &str, receiver: &Receiver, role: Role, at: Node<'_>) {
        self.script.uses.push(Use {
            name: name.into(),
            receiver: receiver.clone(),
            role,
            line: self.line(at),
        });
    }
}
