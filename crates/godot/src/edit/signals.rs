//! Connecting and disconnecting signals.

use toolyard_tscn::Value;

use super::{Editor, Holder};
use crate::{
    Json, Result, error, nearest,
    node_path::{join, shown},
    require,
    scene::Connection,
    value::{NoObjects, Type, convert},
};

/// The flag that every saved connection has.
const PERSIST: u8 = 2;

impl Editor<'_> {
    pub(super) fn connection(&self, from: &str, signal: &str, to: &str, method: &str) -> Result<Connection> {
        Ok(Connection {
            signal: signal.into(),
            from: self.node(from)?,
            to: self.node(to)?,
            method: method.into(),
        })
    }

    /// The scene that makes a connection, if one does.
    fn maker(&self, wanted: &Connection) -> Result<Option<crate::Name>> {
        let placed = self.view.node(&self.scene()?, &wanted.from)?.unwrap_or_default();
        let outer = self.view.branch(&self.scene()?, Some(&wanted.from))?;
        let mut layers = placed.layers.iter().chain(outer.values().flat_map(|placed| &placed.layers));
        let is_it = |found: &Connection, mount: &str| {
            Connection { from: join(mount, &found.from), to: join(mount, &found.to), ..found.clone() }
                == *wanted
        };
        Ok(layers
            .find(|layer| layer.scene.connections().any(|(_, found)| is_it(found, &layer.mount)))
            .map(|layer| layer.scene.path.clone()))
    }

    pub(super) fn connect(
        &mut self,
        connection: &Connection,
        flags: Option<u8>,
        binds: &[Json],
        unbinds: Option<u8>,
    ) -> Result<()> {
        let Connection { signal, from, to, method } = connection;
        let (sender, receiver) =
            (self.object(&Holder::Node(from.clone()))?, self.object(&Holder::Node(to.clone()))?);
        let is_known = self.view.is_open(&sender) || self.view.signals(&sender).any(|known| known == signal);
        require!(
            is_known,
            InvalidInput,
            "{} has no signal `{signal}`{}",
            sender.class,
            nearest(signal, self.view.signals(&sender))
        );
        require!(
            toolyard_gdscript::is_identifier(signal) && toolyard_gdscript::is_identifier(method),
            InvalidInput,
            "a signal and a method are each named by one word"
        );
        if let Some(maker) = self.maker(connection)? {
            return Err(error!(InvalidInput, "{maker} already makes this connection"));
        }
        if self.view.has_method(&receiver, method) == Some(false) {
            self.remark(format!(
                "`{}` has no method `{method}` yet, so the signal will go unheard until it has",
                shown(to)
            ));
        }
        let binds =
            binds.iter().map(|bind| convert(bind, &Type::Any, &mut NoObjects)).collect::<Result<Vec<_>>>()?;
        let named =
            [("signal", signal.as_str()), ("from", shown(from)), ("to", shown(to)), ("method", method)]
                .map(|(key, text)| (key, Some(text.into())));
        let others = [
            (
                "flags",
                flags
                    .map(|flags| flags | PERSIST)
                    .filter(|&flags| flags != PERSIST)
                    .map(|flags| Value::Int(flags.into())),
            ),
            ("unbinds", unbinds.filter(|&count| count > 0).map(|count| Value::Int(count.into()))),
            ("binds", (!binds.is_empty()).then_some(Value::Array(binds))),
        ];
        let attributes: Vec<_> =
            named.into_iter().chain(others).filter_map(|(key, value)| Some((key, value?))).collect();
        [from, to].into_iter().try_for_each(|end| self.make_editable(end))?;
        self.scene_mut()?.add("connection", None, &attributes);
        Ok(())
    }

    /// Drops the connections of signals that changed nodes no longer have, and says so.
    pub(super) fn drop_silent_connections(&mut self, has_changed: impl Fn(&str) -> bool) -> Result<()> {
        let all: Vec<_> = self
            .scene()?
            .connections()
            .filter(|(_, found)| has_changed(&found.from))
            .map(|(_, found)| found.clone())
            .collect();
        for connection in all {
            let sender = self.object(&Holder::Node(connection.from.clone()))?;
            let may_have_more = self.view.is_open(&sender) || sender.is_damaged();
            if !may_have_more && !self.view.signals(&sender).any(|known| known == connection.signal) {
                self.disconnect(&connection)?;
                self.remark(format!(
                    "`{}` no longer has the signal `{}`, so its connection was dropped",
                    shown(&connection.from),
                    connection.signal
                ));
            }
        }
        Ok(())
    }

    pub(super) fn disconnect(&mut self, connection: &Connection) -> Result<()> {
        let own = self.scene()?.connections().find(|(_, found)| *found == connection).map(|(at, _)| at);
        match (own, self.maker(connection)?) {
            (Some(at), _) => self.scene_mut().map(|scene| scene.remove(at)),
            (None, Some(maker)) => {
                Err(error!(InvalidInput, "{maker} makes this connection; change it there"))
            }
            (None, None) => {
                Err(error!(InvalidInput, "there is no such connection; scene.tree.get lists them"))
            }
        }
    }
}
