//! An integer called `limit`. Asking for too many or too few is mended, not refused.

use std::num::NonZeroU64;

use serde_json::{Number, Value};
use toolyard_mcp::Arguments;
use toolyard_openapi::Shape;

use super::Slot;

pub(super) const NAME: &str = "limit";

#[derive(Debug)]
pub(super) struct Limit {
    slot: Slot,
    least: i128,
    most: i128,
    /// Whether the API's own default is over the cap, so that the cap must be sent in its place.
    replaces_default: bool,
}

impl Limit {
    /// Lowers `shape` to `cap`, and notes its range.
    pub(super) fn new(slot: Slot, shape: &mut Shape, cap: Option<NonZeroU64>) -> Self {
        let bound = |number: &Option<Number>| number.as_ref().and_then(whole);
        let mut least =
            bound(&shape.minimum).map_or(i128::MIN, |least| least.saturating_add(shape.above_minimum.into()));
        let mut most =
            bound(&shape.maximum).map_or(i128::MAX, |most| most.saturating_sub(shape.below_maximum.into()));
        let mut replaces_default = false;
        if let Some(cap) = cap.map(NonZeroU64::get).filter(|&cap| i128::from(cap) < most) {
            // The API refuses less than its own minimum.
            let cap = cap.max(least.try_into().unwrap_or(0));
            (most, shape.maximum, shape.below_maximum) = (cap.into(), Some(cap.into()), false);
            let is_over =
                |value: &Value| value.as_number().and_then(whole).is_some_and(|number| number > most);
            replaces_default = shape.default.as_deref().is_some_and(is_over);
            if replaces_default {
                shape.default = Some(Box::new(cap.into()));
            }
            if shape.choices.iter().any(is_over) {
                shape.choices.retain(|choice| !is_over(choice));
                shape.choices.extend((!shape.choices.contains(&cap.into())).then(|| cap.into()));
            }
            shape.example.take_if(|example| is_over(example));
            shape.add_note(&format!("Capped at {cap} by this server."));
        }
        least = least.min(most);
        Self { slot, least, most, replaces_default }
    }

    pub(super) fn only_if_given(self) -> Self {
        Self { replaces_default: false, ..self }
    }

    pub(super) fn apply(&self, arguments: &mut Arguments) {
        if let Some(group) =
            self.slot.group.as_deref().filter(|group| self.replaces_default && *group == "queryParams")
        {
            arguments.entry(group).or_insert_with(|| Arguments::new().into());
        }
        let Some(holder) = self.slot.holder(arguments) else { return };
        let wanted = match holder.get(self.slot.name.as_str()) {
            Some(given) => given.as_number().and_then(whole),
            None => self.replaces_default.then_some(self.most),
        };
        if let Some(allowed) =
            wanted.and_then(|wanted| Number::from_i128(wanted.clamp(self.least, self.most)))
        {
            holder.insert(self.slot.name.to_string(), allowed.into());
        }
    }
}

fn whole(number: &Number) -> Option<i128> {
    number
        .as_i128()
        .or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i128))
}
