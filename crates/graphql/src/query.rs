//! Writing queries, and checking those that callers write.

use apollo_compiler::{
    ExecutableDocument,
    ast::OperationType,
    validation::{Valid, WithErrors},
};

use crate::{Error, Field, Schema, parser};

const MAX_QUERY_BYTES: usize = 100_000;

impl Schema {
    /// The checked query for `field`, in which each argument in `given` is a variable of the same name.
    /// `selection` is what to ask of the result, with or without its braces.
    pub fn query(&self, field: &Field, given: &[&str], selection: Option<&str>) -> Result<String, Error> {
        let arguments: Vec<_> =
            field.definition.arguments.iter().filter(|one| given.contains(&one.name.as_str())).collect();
        let list = |items: Vec<String>| {
            if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
        };
        let declared = list(arguments.iter().map(|one| format!("${}: {}", one.name, one.ty)).collect());
        let passed = list(arguments.iter().map(|one| format!("{0}: ${0}", one.name)).collect());
        let selection = match selection.map(str::trim) {
            None | Some("") => self.usual_selection(field),
            Some(braced) if braced.starts_with('{') => format!(" {braced}\n"),
            Some(bare) => format!(" {{ {bare}\n}}"),
        };
        let text = format!("{}{declared} {{ {}{passed}{selection} }}", field.kind(), field.name());
        let document = self.validate(&text)?;
        // A selection could close the braces, and go on with another field or operation.
        match document.operations.get(None) {
            Ok(only) if only.selection_set.selections.len() == 1 && document.fragments.is_empty() => Ok(text),
            _ => Err(Error("the selection must stay inside its field".into())),
        }
    }

    /// Checks a caller's document, of which `operation` is to run. Without `may_mutate`, it may hold no mutation at all.
    pub fn check(&self, text: &str, operation: Option<&str>, may_mutate: bool) -> Result<(), Error> {
        let document = self.validate(text)?;
        for one in document.operations.iter() {
            match one.operation_type {
                OperationType::Mutation if !may_mutate => {
                    return Err(Error("this tool runs no mutation".into()));
                }
                OperationType::Subscription => return Err(Error("subscriptions are not supported".into())),
                _ => {}
            }
        }
        let chosen = document.operations.get(operation).map(drop);
        chosen.map_err(|_| Error("`operationName` must name one of the document's operations".into()))
    }

    fn validate(&self, text: &str) -> Result<Valid<ExecutableDocument>, Error> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(Error(format!("the query is longer than {MAX_QUERY_BYTES} bytes")));
        }
        let faults = |broken: WithErrors<ExecutableDocument>| Error::from(&broken.errors);
        parser()
            .parse_executable(&self.types, text, "query")
            .map_err(faults)?
            .validate(&self.types)
            .map_err(faults)
    }
}
