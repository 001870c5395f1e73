//! The zone's hooks, passed on to the functions that the scripts have put in `on`.

use std::time::Duration;

use cpu_time::ThreadTime;
use hexshard_protocol::api::{ArgumentType, Channel, ScriptFault};
use hexshard_protocol::wire::ItemAction;
use hexshard_protocol::{EntityId, ItemId, PlayerId, SubZoneId, UniqueId, ZoneId};
use hexshard_world::{Block, BlockPos, Hex, Position};
use hexshard_zone::{
    Answer, Blow, DamageCause, Entrance, Exit, HookError, HookResult, RayHit, Rules, Scene, Shipment, Subject,
};
use mlua::Value;
use serde_json::Value as Json;

use super::call::{Done, Maker, Stop, position_of, text_of};
use super::faults::fault;
use super::json::{number_of, to_json};
use super::names::{block_name, item_name, projectile_name};
use super::sandbox::{Ending, Sandbox};

pub(super) struct Scripts {
    sandbox: Sandbox,
    /// CPU time that the zone has not been told of yet.
    time_used: Duration,
}

/// Reads what a hook has returned, or says what it should have.
type Reader<T> = fn(&Value) -> Result<T, String>;

fn or_nil<T>(
    value: &Value,
    expected: &str,
    read: impl FnOnce(&Value) -> Option<T>,
) -> Result<Option<T>, String> {
    match value {
        Value::Nil => Ok(None),
        Value::Boolean(false) => Err("returned false: to refuse, call `hexshard.refuse(\"why\")`".into()),
        other => read(other).map(Some).ok_or_else(|| format!("must return {expected} or nothing")),
    }
}

impl Scripts {
    pub(super) fn new(sandbox: Sandbox) -> Self {
        Self { sandbox, time_used: Duration::ZERO }
    }

    /// `None` if the scripts have no such hook.
    fn ask<T, const N: usize>(
        &mut self,
        (name, scene): (&'static str, Option<&mut dyn Scene>),
        arguments: impl FnOnce(Maker<'_>) -> Done<[Value; N]>,
        read: Reader<T>,
    ) -> HookResult<Option<T>> {
        let Some(hook) = self.sandbox.hook(name) else { return Ok(None) };
        let began = ThreadTime::now();
        let at_hook = |message: &str| {
            let about = hook.info();
            fault(
                &about.short_src.unwrap_or_default(),
                about.line_defined.unwrap_or(0),
                &format!("on.{name} {message}"),
            )
        };
        let ran = match arguments(self.sandbox.maker()) {
            Ok(arguments) => {
                if let Some(probe) = self.sandbox.probe() {
                    probe.begin_hook(name, &arguments);
                }
                self.sandbox.run_hook(scene, hook, arguments.into_iter().collect())
            }
            Err(Stop(HookError::Failed(cause))) => {
                Err(Ending::OutOfMemory(at_hook(&format!("cannot start: {}", cause.message))))
            }
            Err(Stop(refusal)) => Err(Ending::Hook(refusal)),
        };
        let answer = match ran {
            Ok(value) => read(&value).map(Some).map_err(|message| HookError::Failed(at_hook(&message))),
            Err(Ending::Hook(error)) => Err(error),
            Err(Ending::OutOfTime(fault)) => Err(HookError::Failed(fault)),
            Err(Ending::OutOfMemory(fault)) => {
                // The scripts may be holding on to it all, and keep nothing in memory that must last.
                if let Ok(fresh) = self.sandbox.reopened() {
                    self.sandbox = fresh;
                }
                Err(HookError::Failed(fault))
            }
        };
        if let Some(probe) = self.sandbox.probe() {
            probe.end_hook(answer.is_ok());
        }
        self.time_used += self.sandbox.take_counted_time().unwrap_or_else(|| began.elapsed());
        answer
    }

    fn tell<const N: usize>(
        &mut self,
        name: &'static str,
        scene: &mut dyn Scene,
        arguments: impl FnOnce(Maker<'_>) -> Done<[Value; N]>,
    ) -> HookResult {
        self.ask((name, Some(scene)), arguments, |value| or_nil(value, "", |_| Some(()))).map(drop)
    }

    fn rule_on_line(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        text: &str,
        channel: Option<&str>,
    ) -> HookResult<Option<String>> {
        let arguments = |make: Maker<'_>| Ok([make.entity(player)?, make.plain(text)?, make.plain(channel)?]);
        Ok(self.ask(("chat", Some(scene)), arguments, |value| or_nil(value, "text", text_of))?.flatten())
    }

    fn edit(
        &mut self,
        name: &'static str,
        scene: &mut dyn Scene,
        (player, cell, block): (EntityId, BlockPos, Block),
    ) -> HookResult {
        self.tell(name, scene, |make| {
            Ok([make.entity(player)?, make.cell(cell)?, make.plain(block_name(make.manifest, block))?])
        })
    }
}

impl Rules for Scripts {
    fn wake(&mut self, scene: &mut dyn Scene) -> HookResult {
        self.tell("wake", scene, |_| Ok([]))
    }

    fn sleep(&mut self, scene: &mut dyn Scene) -> HookResult {
        self.tell("sleep", scene, |_| Ok([]))
    }

    fn tick(&mut self, scene: &mut dyn Scene, elapsed: Duration) -> HookResult {
        self.tell("tick", scene, |_| Ok([Value::Number(elapsed.as_secs_f64())]))
    }

    fn join(&mut self, scene: &mut dyn Scene, player: EntityId, how: Entrance) -> HookResult {
        let how = match how {
            Entrance::Crossing => "crossing",
            Entrance::Reload => "reload",
            _ => "login",
        };
        self.tell("join", scene, |make| Ok([make.entity(player)?, make.plain(how)?]))
    }

    fn leave(&mut self, scene: &mut dyn Scene, player: EntityId, how: Exit) -> HookResult {
        let how = match how {
            Exit::Crossing => "crossing",
            Exit::Lost => "lost",
            _ => "logout",
        };
        self.tell("leave", scene, |make| Ok([make.entity(player)?, make.plain(how)?]))
    }

    fn spawn_point(&mut self, scene: &mut dyn Scene, player: EntityId) -> HookResult<Option<Position>> {
        let read: Reader<_> = |value| or_nil(value, "a position", position_of);
        Ok(self.ask(("spawn_point", Some(scene)), |make| Ok([make.entity(player)?]), read)?.flatten())
    }

    fn build(&mut self, scene: &mut dyn Scene, player: EntityId, cell: BlockPos, block: Block) -> HookResult {
        self.edit("build", scene, (player, cell, block))
    }

    fn remove(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        cell: BlockPos,
        block: Block,
    ) -> HookResult {
        self.edit("remove", scene, (player, cell, block))
    }

    fn give(
        &mut self,
        scene: &mut dyn Scene,
        from: EntityId,
        to: EntityId,
        item: ItemId,
        count: u32,
    ) -> HookResult {
        self.tell("give", scene, |make| {
            let (item, count) = (make.plain(item_name(make.manifest, item))?, Value::Number(count.into()));
            Ok([make.entity(from)?, make.entity(to)?, item, count])
        })
    }

    fn give_unique(
        &mut self,
        scene: &mut dyn Scene,
        from: EntityId,
        to: EntityId,
        item: ItemId,
        id: UniqueId,
    ) -> HookResult {
        self.tell("give", scene, |make| {
            let (item, id) = (make.plain(item_name(make.manifest, item))?, Value::Number(id.0 as f64));
            Ok([make.entity(from)?, make.entity(to)?, item, Value::Number(1.0), id])
        })
    }

    fn travel(&mut self, scene: &mut dyn Scene, player: EntityId, to: ZoneId) -> HookResult {
        self.tell("travel", scene, |make| {
            let to = match to {
                ZoneId::Hex(world, hex) => {
                    make.table([("world", make.plain(world.to_string())?), ("hex", make.hex(hex)?)])
                }
                ZoneId::Owned(zone) => make.table([("zone", make.plain(zone.to_string())?)]),
            };
            Ok([make.entity(player)?, to?])
        })
    }

    fn blow(&mut self, scene: &mut dyn Scene, blow: Blow) -> HookResult<u16> {
        let Blow { victim, by, amount, cause, position, .. } = blow;
        let arguments = |make: Maker<'_>| {
            let (kind, name) = match cause {
                DamageCause::Weapon(item) => ("weapon", Some(item_name(make.manifest, item))),
                DamageCause::Projectile(id) => ("projectile", Some(projectile_name(make.manifest, id))),
                DamageCause::Blast(id) => ("blast", Some(projectile_name(make.manifest, id))),
                DamageCause::Fall => ("fall", None),
                _ => ("swing", None),
            };
            let cause = [
                ("kind", make.plain(kind)?),
                ("name", make.plain(name)?),
                ("position", make.position(position)?),
            ];
            Ok([
                make.entity(victim)?,
                make.entity(by.unwrap_or(victim))?,
                make.plain(amount)?,
                make.table(cause)?,
            ])
        };
        let ruled =
            self.ask(("damage", Some(scene)), arguments, |value| or_nil(value, "a number", number_of))?;
        Ok(ruled.flatten().map_or(amount, |amount| amount.round() as u16))
    }

    fn use_item(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        item: ItemId,
        action: ItemAction,
    ) -> HookResult {
        let action = match action {
            ItemAction::Secondary => "secondary",
            ItemAction::Reload => "reload",
            _ => "primary",
        };
        self.tell("use", scene, |make| {
            Ok([make.entity(player)?, make.plain(item_name(make.manifest, item))?, make.plain(action)?])
        })
    }

    fn impact(
        &mut self,
        scene: &mut dyn Scene,
        hit: RayHit,
        projectile: u16,
        by: Option<EntityId>,
    ) -> HookResult {
        self.tell("impact", scene, |make| {
            Ok([make.hit(hit)?, make.plain(projectile_name(make.manifest, projectile))?, make.entity(by)?])
        })
    }

    fn shatter(
        &mut self,
        scene: &mut dyn Scene,
        cell: BlockPos,
        block: Block,
        by: Option<EntityId>,
    ) -> HookResult {
        self.tell("shatter", scene, |make| {
            Ok([make.cell(cell)?, make.plain(block_name(make.manifest, block))?, make.entity(by)?])
        })
    }

    fn open(&mut self, scene: &mut dyn Scene, player: EntityId, cell: BlockPos, open: bool) -> HookResult {
        self.tell("open", scene, |make| Ok([make.entity(player)?, make.cell(cell)?, make.plain(open)?]))
    }

    fn death(&mut self, scene: &mut dyn Scene, victim: EntityId, by: Option<EntityId>) -> HookResult {
        self.tell("death", scene, |make| Ok([make.entity(victim)?, make.entity(by)?]))
    }

    fn arrived(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        self.tell("arrived", scene, |make| Ok([make.entity(thing)?]))
    }

    fn blocked(&mut self, scene: &mut dyn Scene, thing: EntityId) -> HookResult {
        self.tell("blocked", scene, |make| Ok([make.entity(thing)?]))
    }

    fn chat(&mut self, scene: &mut dyn Scene, player: EntityId, text: &str) -> HookResult<Option<String>> {
        self.rule_on_line(scene, player, text, None)
    }

    fn channel_chat(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        text: &str,
        channel: Channel,
    ) -> HookResult<Option<String>> {
        let channel = match channel {
            Channel::World => "world",
            Channel::Faction(_) => "faction",
            Channel::Group(_) => "group",
        };
        self.rule_on_line(scene, player, text, Some(channel))
    }

    fn interact(&mut self, scene: &mut dyn Scene, player: EntityId, entity: EntityId) -> HookResult {
        self.tell("interact", scene, |make| Ok([make.entity(player)?, make.entity(entity)?]))
    }

    fn message(&mut self, scene: &mut dyn Scene, player: EntityId, name: &str, data: Json) -> HookResult {
        if self.sandbox.hook("message").is_none() {
            return Err(HookError::refuse("this game has no such command"));
        }
        self.tell("message", scene, |make| {
            let commands = make.manifest.commands.iter().filter(|command| command.name == name);
            let arguments = commands.flat_map(|command| &command.arguments);
            let entities =
                arguments.filter(|it| matches!(it.sort, ArgumentType::Player | ArgumentType::Entity));
            let data = make.data_with_entities(&data, entities.map(|it| it.name.as_str()))?;
            Ok([make.entity(player)?, make.plain(name)?, data])
        })
    }

    fn ui(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        id: &str,
        action: &str,
        values: Json,
    ) -> HookResult {
        self.tell("ui", scene, |make| {
            Ok([make.entity(player)?, make.plain(id)?, make.plain(action)?, make.data(&values)?])
        })
    }

    fn items_moved(
        &mut self,
        scene: &mut dyn Scene,
        player: EntityId,
        id: &str,
        action: &str,
        values: Json,
    ) -> HookResult {
        self.tell("ui", scene, |make| {
            let values = make.data_with_entities(&values, ["from", "to"])?;
            Ok([make.entity(player)?, make.plain(id)?, make.plain(action)?, values])
        })
    }

    fn rescue(&mut self, scene: &mut dyn Scene, player: EntityId) -> HookResult<Option<Position>> {
        let read: Reader<_> = |value| or_nil(value, "a position", position_of);
        Ok(self.ask(("rescue", Some(scene)), |make| Ok([make.entity(player)?]), read)?.flatten())
    }

    fn crossing(&mut self, scene: &mut dyn Scene, player: EntityId, to: Hex) -> HookResult<i32> {
        let arguments = |make: Maker<'_>| Ok([make.entity(player)?, make.hex(to)?]);
        let ruled =
            self.ask(("crossing", Some(scene)), arguments, |value| or_nil(value, "a number", number_of))?;
        Ok(ruled.flatten().map_or(0, |priority| priority.round() as i32))
    }

    fn timer(&mut self, scene: &mut dyn Scene, name: &str, data: Json) -> HookResult {
        self.tell("timer", scene, |make| Ok([make.plain(name)?, make.data(&data)?]))
    }

    fn shipment(&mut self, scene: &mut dyn Scene, shipment: Shipment) -> HookResult {
        let Shipment { from, data, items, is_returned, .. } = shipment;
        self.tell("shipment", scene, |make| {
            Ok([make.table([
                ("from", make.plain(from.map(|zone| zone.to_string()))?),
                ("hex", make.hex(from.filter(|zone| zone.world().is_some()).map(|zone| zone.part()))?),
                ("data", make.data(&data)?),
                ("items", make.items(&items)?),
                ("returned", make.plain(is_returned)?),
            ])?])
        })
    }

    fn result(
        &mut self,
        scene: &mut dyn Scene,
        Answer { key, player, refusal, value, own, note, .. }: Answer,
    ) -> HookResult {
        self.tell("result", scene, |make| {
            Ok([make.table([
                ("key", make.plain(key)?),
                ("ok", make.plain(refusal.is_none())?),
                ("error", make.plain(refusal.as_ref().map(|refusal| refusal.code.as_str()))?),
                ("message", make.plain(refusal.map(|refusal| refusal.message))?),
                ("player", make.entity(player)?),
                ("value", make.data(&value)?),
                ("own", make.data(&own)?),
                ("note", make.data(&note)?),
            ])?])
        })
    }

    fn world_changed(&mut self, scene: &mut dyn Scene, name: &str) -> HookResult {
        self.tell("world_changed", scene, |make| Ok([make.plain(name)?]))
    }

    fn eviction(&mut self, scene: &mut dyn Scene, sub_zone: SubZoneId, tenant: PlayerId) -> HookResult {
        self.tell("eviction", scene, |make| {
            Ok([make.plain(sub_zone.to_string())?, make.player_id(Some(tenant))?])
        })
    }

    fn migrate(&mut self, subject: Subject<'_>, data: Json, from: u32) -> Result<Json, ScriptFault> {
        let (what, name) = match subject {
            Subject::Player => ("player", None),
            Subject::Thing(kind) => ("thing", Some(kind)),
            Subject::Value(name) => ("hex", Some(name)),
            Subject::WorldValue(name) => ("world", Some(name)),
            Subject::Timer(name) => ("timer", Some(name)),
            Subject::Shipment => ("shipment", None),
            Subject::Item(_) => ("item", None),
            _ => ("note", None),
        };
        let arguments = |make: Maker<'_>| {
            let name = match subject {
                Subject::Item(item) => make.plain(item_name(make.manifest, item))?,
                _ => make.plain(name)?,
            };
            Ok([make.plain(what)?, name, make.data(&data)?, make.plain(from)?])
        };
        // A hook that forgets to return must not wipe what it was given.
        let read: Reader<_> =
            |value| if value.is_nil() { Err("must return the data".into()) } else { to_json(value) };
        match self.ask(("migrate", None), arguments, read) {
            Ok(upgraded) => Ok(upgraded.unwrap_or(data)),
            Err(HookError::Failed(fault)) => Err(fault),
            Err(HookError::Refused(refusal)) => Err(fault("", 0, &refusal.message)),
            Err(other) => Err(fault("", 0, &other.to_string())),
        }
    }

    fn has_travel_hook(&self) -> bool {
        self.sandbox.hook("travel").is_some()
    }

    fn looks_across_borders(&self) -> bool {
        self.sandbox.looks_across_borders()
    }

    fn take_time_used(&mut self) -> Duration {
        std::mem::take(&mut self.time_used)
    }
}
