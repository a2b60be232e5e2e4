//! Keeps the engine's copies and the storage in step, though tabs overwrite one another and storage gets cleared.

use super::{Countdown, Purpose};
use crate::chat::record::{Choices, Record};
use crate::chat::store::{Address, Slot, Store};
use crate::time::{Millis, SECOND};

/// How long after a write a slow tab may still overwrite it with an older record.
const RACE: Millis = 10 * SECOND;
/// A record from further in the future means that the clock was set back.
const CLOCK_SLACK: Millis = 2 * SECOND;

/// The conversation's two places in storage.
pub struct Shared {
    pub record: Slot<Record>,
    choices: Slot<Choices>,
    /// A record that is gone from storage, and is written again only if it changes.
    remembered: Option<Record>,
}

impl Shared {
    pub fn at(address: &Address, store: &Store) -> Self {
        Self { record: store.find(address), choices: store.find(address), remembered: None }
    }
}

impl Countdown {
    pub(super) fn load(&mut self, store: &Store) {
        store.reread(&self.address, &mut self.shared.record);
        store.reread(&self.address, &mut self.shared.choices);
        self.shared.remembered = None;
        match &self.shared.record.value {
            Some(stored) if *stored == self.record => {}
            Some(stored) if stored.progress() >= self.record.progress() => self.record = stored.clone(),
            // A slow tab overwrote a newer record, which this step writes again.
            Some(_) if self.now.abs_diff(self.record.touched) < RACE as u64 => {}
            // It was pruned or cleared, and begun anew. Used claims stay used.
            Some(stored) => self.record = Record { serial: self.record.serial + 1, ..stored.clone() },
            // Cleared, pruned or renamed. The sender writes its countdown again; any other tab only remembers.
            None => {
                self.record.failure.take_if(|failure| failure.sender != Some(self.tab.id));
                if self.record.failure.as_ref().is_none_or(|failure| failure.stopped.is_some()) {
                    self.shared.remembered = Some(self.record.clone());
                }
            }
        }
        if let Some(stored) = &self.shared.choices.value {
            self.choices = stored.clone();
        }
        // Waits count again from the last write, so none is shortened and none grows by the hours that the clock lost.
        if self.record.touched > self.now + CLOCK_SLACK {
            self.record.shift(self.now - self.record.touched);
        }
    }

    /// Choices that are gone from storage come back with the next record, which would be read wrongly without them.
    pub(super) fn save(&mut self, choices_before: &Choices, store: &mut Store) -> bool {
        let shared = &mut self.shared;
        let record_changed =
            self.record != *shared.record.value.as_ref().or(shared.remembered.as_ref()).unwrap_or(&Record::default());
        let choices_changed = self.choices != *choices_before
            || record_changed && self.choices != shared.choices.value.clone().unwrap_or_default();
        if choices_changed {
            self.choices.touched = self.now;
            store.put(&mut shared.choices, self.choices.clone());
        }
        if record_changed {
            self.record.touched = self.now;
            store.put(&mut shared.record, self.record.clone());
            store.prune(self.now);
        }
        choices_changed || record_changed
    }

    pub(super) fn rename(&mut self, conversation: &str, store: &mut Store) {
        let address = self.namespace.conversation(conversation);
        if address == self.address {
            return;
        }
        // A tab that keeps the old name must not send too.
        self.claim(Purpose::Drop);
        store.remove(&self.shared.record);
        store.remove(&self.shared.choices);
        self.shared = Shared::at(&address, store);
        self.address = address;
        let there = self.shared.record.value.as_ref();
        let is_own = |turn: &String| self.record.turns().chain(&self.tab.turn).any(|own| own == turn);
        let has_more = |there: &Record| there.failure.is_some() && self.record.failure.is_none();
        if let Some(moved) = there.filter(|there| has_more(there) || there.turns().any(is_own)) {
            // Another tab has moved the conversation already, and may have sent since.
            self.record = moved.clone();
            self.choices = self.shared.choices.value.clone().unwrap_or_default();
            return;
        }
        // This also marks the record as changed, so that it and the choices are written to their new place.
        let serial = self.record.serial.max(there.map_or(0, |there| there.serial)) + 1;
        if self.tab.acted_at_serial == self.record.serial {
            self.tab.acted_at_serial = serial;
        }
        self.record.serial = serial;
        self.take_over();
        self.choices.enabled =
            self.choices.enabled.or(self.shared.choices.value.as_ref().and_then(|there| there.enabled));
    }
}
