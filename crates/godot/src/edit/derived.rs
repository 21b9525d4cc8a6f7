//! Properties that Godot saves as others: a 3D position in `transform`, a control's size in its offsets.

use glam::{DAffine2, DMat3, DQuat, DVec3, EulerRot};
use toolyard_tscn::Value;

use super::{Editor, Holder};
use crate::{Name, Object, Result, node_path::parent, require, value::numbers};

type Parts = Vec<(Name, Value)>;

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
/// `Node3D.rotation_order`, with the axes that each turns about in turn.
const ORDERS: [(EulerRot, [usize; 3]); 6] = [
    (EulerRot::XYZ, [0, 1, 2]),
    (EulerRot::XZY, [0, 2, 1]),
    (EulerRot::YXZ, [1, 0, 2]),
    (EulerRot::YZX, [1, 2, 0]),
    (EulerRot::ZXY, [2, 0, 1]),
    (EulerRot::ZYX, [2, 1, 0]),
];
/// What `Curve._limits` holds.
const LIMITS: [(&str, f64); 4] =
    [("min_value", 0.0), ("max_value", 1.0), ("min_domain", 0.0), ("max_domain", 1.0)];

/// A 3D transform in its parts.
struct Pose {
    basis: DMat3,
    origin: DVec3,
    order: (EulerRot, [usize; 3]),
}

impl Pose {
    /// A matrix does not say which axis is mirrored, so it is taken to be the one that leaves the least turn.
    fn scale(&self) -> DVec3 {
        let lengths = DVec3::from_array([0, 1, 2].map(|axis| self.basis.col(axis).length()));
        let mirrors = [
            DVec3::new(-1.0, 1.0, 1.0),
            DVec3::new(1.0, -1.0, 1.0),
            DVec3::new(1.0, 1.0, -1.0),
            DVec3::NEG_ONE,
        ];
        let straightness = |signs: &DVec3| {
            (0..3).map(|axis| self.basis.col(axis)[axis] * signs[axis] / lengths[axis]).sum::<f64>()
        };
        let mirror = mirrors.into_iter().max_by(|a, b| straightness(a).total_cmp(&straightness(b)));
        lengths * mirror.filter(|_| self.basis.determinant() < 0.0).unwrap_or(DVec3::ONE)
    }

    fn turn(&self) -> DMat3 {
        Some(self.basis * DMat3::from_diagonal(self.scale().recip()))
            .filter(DMat3::is_finite)
            .unwrap_or_default()
    }

    fn angles(&self) -> DVec3 {
        let (turns, mut angles) = (
            <[f64; 3]>::from(DQuat::from_mat3(&self.turn()).normalize().to_euler(self.order.0)),
            DVec3::ZERO,
        );
        self.order.1.into_iter().zip(turns).for_each(|(axis, angle)| angles[axis] = angle);
        angles
    }

    fn with(self, key: &str, given: &[f64]) -> Option<Value> {
        let (vector, scale) =
            (given.first_chunk().copied().map(DVec3::from_array)?, DMat3::from_diagonal(self.scale()));
        let turned = |angles: DVec3| {
            let [first, second, third] = self.order.1.map(|axis| angles[axis]);
            DMat3::from_euler(self.order.0, first, second, third) * scale
        };
        let (basis, origin) = match key {
            "position" => (self.basis, vector),
            "rotation" => (turned(vector), self.origin),
            "rotation_degrees" => (turned(vector.map(f64::to_radians)), self.origin),
            "scale" => (self.turn() * DMat3::from_diagonal(vector), self.origin),
            "quaternion" => {
                (DMat3::from_quat(DQuat::from_array(*given.first_chunk()?).normalize()) * scale, self.origin)
            }
            "basis" => (DMat3::from_cols_array(given.first_chunk()?).transpose(), self.origin),
            _ => return None,
        };
        let rows =
            basis.transpose().to_cols_array().map(|number| if number.abs() < 1e-12 { 0.0 } else { number });
        Some(Value::numbers("Transform3D", rows.into_iter().chain(origin.to_array())))
    }
}

fn float(key: impl Into<Name>, number: f64) -> (Name, Value) {
    (key.into(), Value::Float((number as f32).into()))
}

impl Editor<'_> {
    pub(super) fn number(&self, holder: &Holder, object: &Object, key: &str) -> Result<f64> {
        Ok(self.current(holder, object, key)?.and_then(|value| value.as_f64()).unwrap_or_default())
    }

    fn pose(&self, holder: &Holder, object: &Object) -> Result<Pose> {
        let all = self
            .current(holder, object, "transform")?
            .map(|transform| numbers(&transform))
            .unwrap_or_default();
        Ok(Pose {
            basis: all.first_chunk().map_or(DMat3::IDENTITY, |rows| DMat3::from_cols_array(rows).transpose()),
            origin: all.last_chunk().copied().map_or(DVec3::ZERO, DVec3::from_array),
            order: *ORDERS
                .get(
                    self.current(holder, object, "rotation_order")?
                        .and_then(|order| order.as_f64())
                        .unwrap_or(2.0) as usize,
                )
                .unwrap_or(&ORDERS[2]),
        })
    }

    /// A control's anchors or offsets.
    fn sides(&self, holder: &Holder, object: &Object, kind: &str) -> Result<Vec<f64>> {
        SIDES.iter().map(|side| self.number(holder, object, &format!("{kind}_{side}"))).collect()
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

    fn offsets(&self, holder: &Holder, object: &Object, key: &str, given: &[f64]) -> Result<Parts> {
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
    fn preset(&self, holder: &Holder, object: &Object, preset: usize) -> Result<Parts> {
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
