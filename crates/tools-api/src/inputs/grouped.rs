//! The grouped layout: inputs sit under the part of the request that carries them.

use smol_str::SmolStr;
use toolyard_openapi::Location;

use super::{Layout, Slot, add, closed_object};

const GROUPS: [&str; 4] = ["pathParams", "queryParams", "headers", "cookies"];

impl Layout<'_, '_> {
    pub(super) fn group(&mut self) {
        let operation = self.operation;
        let mut groups = GROUPS.map(|_| closed_object());
        for parameter in &operation.parameters {
            let index = match parameter.location {
                Location::Path => 0,
                Location::Query | Location::QueryString => 1,
                Location::Header => 2,
                Location::Cookie => 3,
            };
            let slot = Slot { group: Some(SmolStr::new_static(GROUPS[index])), name: parameter.name.clone() };
            let (schema, required) = self.place_parameter(parameter, slot);
            add(&mut groups[index], parameter.name.clone(), schema, required);
        }
        for (name, group) in GROUPS.into_iter().zip(groups).filter(|(_, group)| !group.properties.is_empty())
        {
            let required = !group.required.is_empty();
            add(&mut self.root, SmolStr::new_static(name), group.into(), required);
        }
        if let Some(body) = &operation.body {
            self.place_whole_body(body, SmolStr::new_static("requestBody"));
        }
    }
}
