//! A 3D node's position, rotation and scale, which are saved as one `transform`.

use glam::{DMat3, DQuat, DVec3, EulerRot};
use toolyard_tscn::Value;

use super::{Editor, Holder};
use crate::{Object, Result, value::numbers};

/// `Node3D.rotation_order`, with the axes that each turns about in turn.
const ORDERS: [(EulerRot, [usize; 3]); 6] = [
    (EulerRot::XYZ, [0, 1, 2]),
    (EulerRot::XZY, [0, 2, 1]),
    (EulerRot::YXZ, [1, 0, 2]),
    (EulerRot::YZX, [1, 2, 0]),
    (EulerRot::ZXY, [2, 0, 1]),
    (EulerRot::ZYX, [2, 1, 0]),
];

/// A 3D transform in its parts.
pub(super) struct Pose {
    basis: DMat3,
    pub(super) origin: DVec3,
    order: (EulerRot, [usize; 3]),
}

impl Pose {
    /// A matrix does not say which axis is mirrored, so it is taken to be the one that leaves the least turn.
    pub(super) fn scale(&self) -> DVec3 {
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

    pub(super) fn angles(&self) -> DVec3 {
        let (turns, mut angles) = (
            <[f64; 3]>::from(DQuat::from_mat3(&self.turn()).normalize().to_euler(self.order.0)),
            DVec3::ZERO,
        );
        self.order.1.into_iter().zip(turns).for_each(|(axis, angle)| angles[axis] = angle);
        angles
    }

    pub(super) fn with(self, key: &str, given: &[f64]) -> Option<Value> {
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

impl Editor<'_> {
    pub(super) fn pose(&self, holder: &Holder, object: &Object) -> Result<Pose> {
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
}
