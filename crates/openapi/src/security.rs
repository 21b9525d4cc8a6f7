//! How a document says that callers prove who they are.

use smol_str::SmolStr;

use crate::{Document, Location, Operation, tree::Node};

/// A security scheme, by what a caller has to send.
#[derive(Clone, Debug, PartialEq)]
pub enum Scheme {
    /// A key, in the header, query parameter or cookie with this name.
    Key(Location, SmolStr),
    /// A user and a password.
    Basic,
    /// A token that the caller already has.
    Bearer,
    /// A token to get from this URL, with OAuth's client credentials.
    ClientCredentials(SmolStr),
    /// One such as Digest or mutual TLS.
    Other,
}

/// Schemes that are sent together, each with its scopes.
pub type Requirement = Vec<(SmolStr, Vec<SmolStr>)>;

impl Document {
    /// Its security schemes, by name.
    pub fn schemes(&self) -> impl Iterator<Item = (&str, Scheme)> {
        let lists =
            [self.root.get("securityDefinitions"), self.root.get("components").get("securitySchemes")];
        let members = lists.into_iter().flat_map(Node::members);
        members.filter_map(|(name, declared)| Some((name.as_str(), scheme(&self.follow(declared).ok()?))))
    }

    /// The ways to be let into an operation, of which one is enough. `None` if the document does not say.
    pub fn requirements(&self, operation: &Operation) -> Option<Vec<Requirement>> {
        let list = [&operation.declaration, &self.root].into_iter().map(|node| node.get("security"));
        let list = list.into_iter().find(|list| !list.is_null())?;
        let scopes = |scopes: &Node| scopes.items().iter().filter_map(Node::text).cloned().collect();
        let requirement =
            |one: &Node| one.members().iter().map(|(name, own)| (name.clone(), scopes(own))).collect();
        Some(list.items().iter().map(requirement).collect())
    }
}

fn scheme(declared: &Node) -> Scheme {
    let word = |key| declared.get(key).text().map(|text| text.to_ascii_lowercase()).unwrap_or_default();
    let key =
        |place| declared.get("name").text().map_or(Scheme::Other, |name| Scheme::Key(place, name.clone()));
    let flow =
        if word("flow") == "application" { declared } else { declared.get("flows").get("clientCredentials") };
    match (&*word("type"), &*word("in"), &*word("scheme")) {
        ("apikey", "header", _) => key(Location::Header),
        ("apikey", "query", _) => key(Location::Query),
        ("apikey", "cookie", _) => key(Location::Cookie),
        ("basic", ..) | ("http", _, "basic") => Scheme::Basic,
        ("oauth2", ..) if let Some(url) = flow.get("tokenUrl").text() => {
            Scheme::ClientCredentials(url.clone())
        }
        ("oauth2" | "openidconnect", ..) | ("http", _, "bearer") => Scheme::Bearer,
        _ => Scheme::Other,
    }
}
