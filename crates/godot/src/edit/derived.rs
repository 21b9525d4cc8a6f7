//! Properties that Godot saves as others: a 3D position in `transform`, a control's size in its offsets.

mod control;
mod pose;

use glam::{DAffine2, DVec3};
use toolyard_tscn::Value;

use super::{Editor, Holder};
use crate::{Name, Object, Result, value::numbers};

type Parts = Vec<(Name, Value)>;

/// What `Curve._limits` holds.
const LIMITS: [(&str, f64); 4] =
    [("min_value", 0.0), ("max_value", 1.0), ("min_domain", 0.0), ("max_domain", 1.0)];

fn float(key: impl Into<Name>, number: f64) -> (Name, Value) {
    (key.into(), Value::Float((number as f32).into()))
}

impl Editor<'_> {
    pub(super) fn number(&self, holder: &Holder, object: &Object, key: &str) -> Result<f64> {
        Ok(self.current(holder, object, key)?.and_then(|value| value.as_f64()).unwrap_or_default())
    }

    /// The present value of such a property.
    pub(super) fn derived_value(&self, holder: &Holder, object: &Object, key: &str) -> Result<Option<Value>> {
        let (is, vector) = (
            |base| self.view.classes().is(&object.class, base),
            |vector: DVec3| Value::numbers("Vector3", vector.to_array()),
        );
        Ok(Some(match key {
            "position" if is("Node3D") => vector(self.pose(holder, object)?.origin),
            "scale" if is("Node3D") => vector(self.pose(holder, object)?.scale()),
            "rotation" if is("Node3D") => vector(self.pose(holder, object)?.angles()),
            "rotation_degrees" if is("Node3D") => {
                vector(self.pose(holder, object)?.angles().map(f64::to_degrees))
            }
            "rotation_degrees" if is("CanvasItem") => {
                Value::Float(self.number(holder, object, "rotation")?.to_degrees())
            }
            "position" | "size" if is("Control") => {
                let offsets = self.sides(holder, object, "offset")?;
                Value::numbers(
                    "Vector2",
                    [0, 1].map(
                        |axis| if key == "size" { offsets[axis + 2] - offsets[axis] } else { offsets[axis] },
                    ),
                )
            }
            _ => return Ok(None),
        }))
    }

    /// The properties to write for `key`. `None` if it is not one of these.
    pub(super) fn derive(
        &self,
        holder: &Holder,
        object: &Object,
        key: &str,
        value: &Value,
    ) -> Result<Option<Parts>> {
        let is = |base| self.view.classes().is(&object.class, base) && object.member(key).is_none();
        let (given, number) = (numbers(value), value.as_f64().unwrap_or_default());
        let has = |other: &str| self.view.declared(object, other).is_some_and(|declared| declared.is_saved);
        Ok(Some(match (key, given.as_slice()) {
            _ if is("Node3D")
                && !has(key)
                && let Some(transform) = self.pose(holder, object)?.with(key, &given) =>
            {
                vec![("transform".into(), transform)]
            }
            ("rotation_degrees", []) if is("CanvasItem") => vec![float("rotation", number.to_radians())],
            ("transform", all)
                if is("Node2D")
                    && let Some(all) = all.first_chunk() =>
            {
                let transform = DAffine2::from_cols_array(all);
                let (x, y, sign) =
                    (transform.x_axis, transform.y_axis, transform.matrix2.determinant().signum());
                let skew = x.normalize_or_zero().dot(y.normalize_or_zero() * sign).acos()
                    - std::f64::consts::FRAC_PI_2;
                let [position, scale] = [transform.translation.to_array(), [x.length(), y.length() * sign]]
                    .map(|pair| Value::numbers("Vector2", pair));
                vec![
                    ("position".into(), position),
                    float("rotation", x.to_angle()),
                    ("scale".into(), scale),
                    float("skew", if skew.abs() < 1e-7 { 0.0 } else { skew }),
                ]
            }
            ("position" | "size", [_, _]) if is("Control") => self.offsets(holder, object, key, &given)?,
            ("anchors_preset", _) if is("Control") && number >= 0.0 => {
                self.preset(holder, object, number as usize)?
            }
            ("volume_linear", _) if has("volume_db") => {
                vec![float("volume_db", (20.0 * number.log10()).max(-80.0))]
            }
            ("frame_coords", [x, y]) if has("hframes") => {
                vec![("frame".into(), Value::Int((y * self.number(holder, object, "hframes")? + x) as i64))]
            }
            (_, [least, most]) if !has(key) && has(&format!("{key}_min")) => {
                vec![float(format!("{key}_min"), *least), float(format!("{key}_max"), *most)]
            }
            _ if is("Curve") && LIMITS.iter().any(|(name, _)| *name == key) => {
                let now = self
                    .current(holder, object, "_limits")?
                    .map(|limits| numbers(&limits))
                    .unwrap_or_default();
                let limit = |(at, (name, usual)): (usize, &(&str, f64))| {
                    if *name == key { number } else { *now.get(at).unwrap_or(usual) }
                };
                vec![(
                    "_limits".into(),
                    Value::Array(LIMITS.iter().enumerate().map(limit).map(Value::Float).collect()),
                )]
            }
            _ => return Ok(None),
        }))
    }
}
