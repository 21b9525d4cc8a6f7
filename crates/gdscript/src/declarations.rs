//! The members of a class.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::{
    Base, Function, Kind, Load, Loading, Name, Symbol, Variable,
    reader::{Reader, children, deeper},
};

/// Annotations that start with `@export` and are about the inspector, not the next variable.
const HEADINGS: [&str; 3] = ["export_category", "export_group", "export_subgroup"];
/// Characters of a first value that are kept.
const MAX_VALUE: usize = 1000;

impl<'s> Reader<'s> {
    pub(crate) fn members(&mut self, class: Node<'_>) {
        let (mut export, mut names) = (None, HashSet::new());
        for node in children(class) {
            let own = children(node).next().filter(|first| first.kind() == "annotations");
            for annotation in
                own.into_iter().flat_map(children).chain((node.kind() == "annotation").then_some(node))
            {
                export = self.annotation(annotation).or(export);
            }
            self.locals.clear();
            let Some(kind) = self.member(node, &mut export) else { continue };
            let name = if node.kind() == "constructor_definition" {
                Some("_init")
            } else {
                self.field(node, "name")
            };
            if let Some(name) = name.filter(|name| !names.insert(*name)) {
                self.complain(
                    node,
                    "duplicate_member",
                    format!("`{name}` is declared twice"),
                    !class.has_error(),
                );
            }
            let (name, owner, line) = (name.unwrap_or_default().into(), self.owner.clone(), self.line(node));
            self.script.symbols.push(Symbol { name, owner, line, kind });
            if let Some(body) = node.child_by_field_name("body").filter(|_| node.kind() == "class_definition")
            {
                let name = self.field(node, "name").unwrap_or_default();
                let path =
                    self.owner.as_ref().map_or_else(|| name.into(), |outer| format!("{outer}.{name}").into());
                let outer = self.owner.replace(path);
                deeper(|| self.members(body));
                self.owner = outer;
            }
        }
    }

    /// Notes an annotation, and returns it if it exports the next variable.
    fn annotation(&mut self, node: Node<'_>) -> Option<Name> {
        let name = self.text(children(node).next()?);
        let is_first = self.script.symbols.is_empty()
            && self.script.extends.is_none()
            && self.script.class_name.is_none();
        self.script.is_tool |= name == "tool";
        self.script.is_abstract |= name == "abstract" && is_first;
        if let Some(arguments) = node.child_by_field_name("arguments") {
            if name == "icon" {
                self.load(Loading::Preload, arguments);
            }
            self.code(arguments);
        }
        (name.starts_with("export") && !HEADINGS.contains(&name)).then(|| self.text(node).into())
    }

    fn member(&mut self, node: Node<'_>, export: &mut Option<Name>) -> Option<Kind> {
        match node.kind() {
            "annotation" => {}
            "class_name_statement" => {
                self.script.class_name = self.field(node, "name").map(Into::into);
                self.script.extends =
                    self.base(node.child_by_field_name("extends")).or(self.script.extends.take());
            }
            "extends_statement" if self.owner.is_none() => self.script.extends = self.base(Some(node)),
            "variable_statement" => {
                let variable = self.variable(node, export.take());
                self.parts(node);
                return Some(Kind::Variable(variable));
            }
            "const_statement" => {
                self.parts(node);
                return Some(Kind::Constant(self.variable(node, None)));
            }
            "signal_statement" => {
                self.parts(node);
                let parameters = node.child_by_field_name("parameters").into_iter().flat_map(children);
                return Some(Kind::Signal(parameters.map(|parameter| self.text(parameter).into()).collect()));
            }
            "enum_definition" => return Some(Kind::Enum(self.enumerators(node))),
            "function_definition" | "constructor_definition" => {
                return Some(Kind::Function(self.function(node)));
            }
            "class_definition" => {
                let base = self.base(node.child_by_field_name("extends"));
                return Some(Kind::Class(base.map(|(Base::Class(name) | Base::File(name))| name)));
            }
            _ => self.code(node),
        }
        None
    }

    fn base(&mut self, statement: Option<Node<'_>>) -> Option<Base> {
        let named = children(statement?).next()?;
        let Some(path) = self.literal(named) else {
            self.code(named);
            return Some(Base::Class(self.text(named).into()));
        };
        self.script.loads.push(Load { how: Loading::Extends, path: path.clone(), line: self.line(named) });
        Some(Base::File(path))
    }

    pub(crate) fn variable(&self, node: Node<'_>, export: Option<Name>) -> Variable {
        let value = node.child_by_field_name("value");
        let annotated = export.as_deref().and_then(|export| match export.split('(').next()?.trim() {
            "@export_file" | "@export_dir" | "@export_multiline" | "@export_placeholder" => Some("String"),
            "@export_node_path" => Some("NodePath"),
            other => (other.starts_with("@export_flags") || other == "@export_enum").then_some("int"),
        });
        let preloaded = value.filter(|call| call.kind() == "call" && self.text(*call).starts_with("preload"));
        Variable {
            type_hint: node
                .child_by_field_name("type")
                .filter(|hint| hint.kind() == "type")
                .map(|hint| self.text(hint).into()),
            inferred: value.and_then(|value| self.type_of(value)).or(annotated).map(Into::into),
            value: value.map(|value| self.text(value).chars().take(MAX_VALUE).collect()),
            export,
            preload: preloaded
                .and_then(|call| self.literal(children(call.child_by_field_name("arguments")?).next()?)),
        }
    }

    /// The type of an expression whose form shows it.
    fn type_of(&self, value: Node<'_>) -> Option<&'s str> {
        let is_type = |name: &&str| name.starts_with(char::is_uppercase);
        Some(match value.kind() {
            "integer" => "int",
            "float" => "float",
            "true" | "false" => "bool",
            "string" => "String",
            "string_name" => "StringName",
            "node_path" => "NodePath",
            "array" => "Array",
            "dictionary" => "Dictionary",
            "unary_operator" => match children(value).next()?.kind() {
                "integer" => "int",
                "float" => "float",
                _ => return None,
            },
            "call" => Some(self.text(children(value).next()?)).filter(is_type)?,
            "attribute" => {
                let (owner, member) = self.text(value).rsplit_once('.')?;
                let is_constant =
                    member.chars().all(|character| matches!(character, 'A'..='Z' | '0'..='9' | '_'));
                Some(owner).filter(|owner| is_type(owner) && (is_constant || member.starts_with("new(")))?
            }
            "binary_operator" if self.field(value, "op") == Some("as") => self.field(value, "right")?,
            _ => return None,
        })
    }

    fn enumerators(&self, node: Node<'_>) -> Vec<(Name, Option<i64>)> {
        let mut next = Some(0);
        let read = |member: Node<'_>| {
            let value =
                self.field(member, "right").map_or(next, |text| text.replace('_', "").parse::<i64>().ok());
            next = value.and_then(|value| value.checked_add(1));
            (self.field(member, "left").unwrap_or_default().into(), value)
        };
        node.child_by_field_name("body").into_iter().flat_map(children).map(read).collect()
    }

    fn function(&mut self, node: Node<'_>) -> Function {
        self.measures = Function { cyclomatic: 1, ..Function::default() };
        self.parts(node);
        let return_type = self.field(node, "return_type");
        let parameters = self
            .field(node, "parameters")
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let returns = return_type.map(|name| format!(" -> {name}")).unwrap_or_default();
        Function {
            signature: format!("{}{parameters}{returns}", self.field(node, "name").unwrap_or("_init")).into(),
            return_type: return_type.map(Into::into),
            is_static: children(node).take(2).any(|child| child.kind() == "static_keyword"),
            lines: self.text(node).trim_end().lines().count() as u32,
            is_damaged: node.has_error(),
            ..std::mem::take(&mut self.measures)
        }
    }
}
