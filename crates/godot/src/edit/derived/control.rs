//! A control's position, size and preset, which are saved as anchors and offsets.

use toolyard_tscn::Value;

use super::{Editor, Holder, Parts, float};
use crate::{Name, Object, Result, node_path::parent, require};

const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];
/// The anchors of each of `Control.LayoutPreset`, in halves.
const PRESETS: [[u8; 4]; 16] = [
    [0, 0, 0, 0],
    [2, 0, 2, 0],
    [0, 2, 0, 2],
    [2, 2, 2, 2],
    [0, 1, 0, 1],
    [1, 0, 1, 0],
    [2, 1, 2, 1],
    [1, 2, 1, 2],
    [1, 1, 1, 1],
    [0, 0, 0, 2],
    [0, 0, 2, 0],
    [2, 0, 2, 2],
    [0, 2, 2, 2],
    [1, 0, 1, 2],
    [0, 1, 2, 1],
    [0, 0, 2, 2],
];

impl Editor<'_> {
    /// A control's anchors or offsets.
    pub(super) fn sides(&self, holder: &Holder, object: &Object, kind: &str) -> Result<Vec<f64>> {
        SIDES.iter().map(|side| self.number(holder, object, &format!("{kind}_{side}"))).collect()
    }

    /// Whether a node's parent is a control, and whether it is a container.
    fn housing(&self, holder: &Holder) -> Result<(bool, bool)> {
        let Holder::Node(path) = holder else { return Ok((false, false)) };
        let class = if path.is_empty() {
            Name::default()
        } else {
            self.object(&Holder::Node(parent(path).into()))?.class
        };
        Ok((self.view.classes().is(&class, "Control"), self.view.classes().is(&class, "Container")))
    }

    pub(super) fn offsets(
        &self,
        holder: &Holder,
        object: &Object,
        key: &str,
        given: &[f64],
    ) -> Result<Parts> {
        require!(
            !self.housing(holder)?.1,
            InvalidInput,
            "value_not_kept: its container decides its `{key}`; set `custom_minimum_size` or its size flags"
        );
        let (anchors, mut offsets) =
            (self.sides(holder, object, "anchor")?, self.sides(holder, object, "offset")?);
        for axis in 0..2 {
            let is_free =
                if key == "size" { anchors[axis] == anchors[axis + 2] } else { anchors[axis] == 0.0 };
            require!(
                is_free,
                InvalidInput,
                "with these anchors its `{key}` depends on its parent's size; set `offset_left` and the like"
            );
            let size = if key == "size" { given[axis] } else { offsets[axis + 2] - offsets[axis] };
            offsets[axis] = if key == "size" { offsets[axis] } else { given[axis] };
            offsets[axis + 2] = offsets[axis] + size;
        }
        Ok(SIDES.iter().zip(offsets).map(|(side, offset)| float(format!("offset_{side}"), offset)).collect())
    }

    /// What the editor writes when a preset is chosen. The control keeps its size where it does not stretch.
    pub(super) fn preset(&self, holder: &Holder, object: &Object, preset: usize) -> Result<Parts> {
        let ((is_in_control, is_in_container), halves) = (self.housing(holder)?, PRESETS[preset.min(15)]);
        require!(
            !is_in_container,
            InvalidInput,
            "value_not_kept: a container places its children, so they have no anchors; set its size flags"
        );
        let (anchors, offsets) =
            (self.sides(holder, object, "anchor")?, self.sides(holder, object, "offset")?);
        let mut parts = vec![
            ("layout_mode".into(), Value::Int(if is_in_control { 1 } else { 3 })),
            ("anchors_preset".into(), Value::Int(preset as i64)),
        ];
        for (axis, grow) in ["grow_horizontal", "grow_vertical"].into_iter().enumerate() {
            let [near, far] = [axis, axis + 2].map(|side| f64::from(halves[side]) / 2.0);
            let size = if near == far && anchors[axis] == anchors[axis + 2] {
                offsets[axis + 2] - offsets[axis]
            } else {
                0.0
            };
            for (side, anchor, offset) in [(axis, near, -size * near), (axis + 2, far, size * (1.0 - far))] {
                parts.extend([
                    float(format!("anchor_{}", SIDES[side]), anchor),
                    float(format!("offset_{}", SIDES[side]), offset),
                ]);
            }
            parts.push((
                grow.into(),
                Value::Int(if far == 0.0 {
                    1
                } else if near == 1.0 {
                    0
                } else {
                    2
                }),
            ));
        }
        Ok(parts)
    }
}
