//! Component sets. A variant's name says its values: `Size=Large, State=Hover`.

use foldhash::HashSet;

use crate::{Kind, Node, Result, Scene, Value, error::require, record};

fn values_in(name: &str) -> Option<Vec<(String, String)>> {
    let pair = |pair: &str| {
        pair.split_once('=').map(|(property, value)| (property.trim().into(), value.trim().into()))
    };
    name.split(',').map(pair).collect()
}

impl Scene<'_> {
    /// A variant's properties, each with its value.
    pub fn variant_values(&self, variant: Node) -> Vec<(String, String)> {
        let name = self.name(variant);
        values_in(&name).unwrap_or_else(|| vec![("Variant".into(), name.into())])
    }

    /// Puts components of one parent in a set. Names such as `Button/Primary/Large` become its name and their values.
    pub fn combine_variants(&mut self, components: &[Node]) -> Result<Node> {
        let components = self.in_paint_order(components)?;
        let parent = self.parent(components[0]);
        for &component in &components {
            self.expect(component, "a component", |kind| kind == Kind::Component)?;
            require!(self.parent(component) == parent, "the components must have the same parent");
        }
        require!(
            parent.is_none_or(|parent| self.kind(parent) != Kind::ComponentSet),
            "the components are variants already"
        );
        let names: Vec<_> = components.iter().map(|&component| self.name(component)).collect();
        let family = names[0].split_once('/').map(|(family, _)| family);
        let family = family.filter(|&family| {
            names.iter().all(|name| name.split_once('/').is_some_and(|(own, _)| own == family))
        });
        let (mut orders, mut taken) = (Vec::<(String, Vec<String>)>::new(), HashSet::default());
        for (&component, name) in components.iter().zip(&names) {
            let own = family.map_or(&name[..], |family| &name[family.len() + 1..]);
            let part = |(at, value): (usize, &str)| {
                (
                    if at == 0 { "Variant".into() } else { format!("Property {}", at + 1) },
                    value.trim().replace([',', '='], " "),
                )
            };
            let values = values_in(own).unwrap_or_else(|| own.split('/').enumerate().map(part).collect());
            let new = values
                .iter()
                .map(|(property, value)| format!("{property}={value}"))
                .collect::<Vec<_>>()
                .join(", ");
            require!(
                taken.insert(new.clone()),
                "two components would both be \"{new:.80}\"; rename one first"
            );
            require!(
                orders.is_empty()
                    || (values.len() == orders.len()
                        && values.iter().all(|(own, _)| orders.iter().any(|(known, _)| known == own))),
                "\"{name:.80}\" has other properties than \"{:.80}\"; name them alike, as in Size=Large and Size=Small",
                names[0]
            );
            self.set(component, "name", new)?;
            for (property, value) in values {
                match orders.iter_mut().find(|(known, _)| *known == property) {
                    Some((_, known)) => known.extend((!known.contains(&value)).then_some(value)),
                    None => orders.push((property, vec![value])),
                }
            }
        }
        let set = self.wrap(Kind::ComponentSet, &components)?;
        let orders: Value = orders
            .into_iter()
            .map(|(property, values)| record! {"property": property, "values": values})
            .collect();
        self.set_all(
            set,
            &record! {"name": family.unwrap_or("Component").trim(), "stateGroupPropertyValueOrders": orders},
        )?;
        Ok(set)
    }
}
