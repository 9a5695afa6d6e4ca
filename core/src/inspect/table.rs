//! A bounded number of groups, by shape.
//!
//! Each user with a word for an id has a shape of their own. So a full table looks for such ids,
//! merges their groups, and sends later names of that kind straight to the merged one. If names
//! are simply all different, those that find no room are only counted.

use std::collections::HashMap;

use super::frame::Frame;
use super::group::Group;
use super::merge;
use super::name::Name;

const MOST_GROUPS: usize = 1024;
const MOST_FRAMES: usize = 128;
/// In a full table, one name in so many takes the place of a lone key, so that a large family
/// which starts late still gets in.
const TURN: u64 = 512;

#[derive(Default)]
pub(super) struct Table {
    groups: Vec<Group>,
    places: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    frames: Vec<Frame>,
    /// Where the last name went. The next is often of the same shape.
    recent: usize,
    pub ungrouped: u64,
    /// After a merge that freed little, the next waits until so many names have found no room.
    next_merge: u64,
}

impl Table {
    /// It may change the name's shape to that of the group.
    #[inline]
    pub fn group_for(&mut self, name: &mut Name, key: &[u8]) -> Option<&mut Group> {
        if self.groups.get(self.recent).is_none_or(|group| group.shape != name.shape) {
            self.recent = self.find(name).or_else(|| self.make_room(name, key))?;
        }
        self.groups.get_mut(self.recent)
    }

    #[inline]
    fn find(&self, name: &mut Name) -> Option<usize> {
        self.places.get(&name.shape).copied().or_else(|| {
            name.replace_with_token(
                self.frames.iter().find_map(|frame| frame.inside(&name.shape))?,
            );
            self.places.get(&name.shape).copied()
        })
    }

    fn make_room(&mut self, name: &mut Name, key: &[u8]) -> Option<usize> {
        if self.groups.len() == MOST_GROUPS && self.ungrouped >= self.next_merge {
            self.merge();
            if let Some(place) = self.find(name) {
                return Some(place);
            }
        }
        let mut place = self.groups.len();
        if place == MOST_GROUPS {
            place = (self.ungrouped / TURN) as usize % MOST_GROUPS;
            let is_taken = self.ungrouped.is_multiple_of(TURN) && self.groups[place].count == 1;
            // Either this key or the lone one is left without a group.
            self.ungrouped += 1;
            if !is_taken {
                return None;
            }
            self.places.remove(&self.groups[place].shape);
            self.groups[place] = Group::new(name, key, true);
        } else {
            self.groups.push(Group::new(name, key, self.ungrouped > 0));
        }
        self.places.insert(name.shape.clone(), place);
        Some(place)
    }

    fn merge(&mut self) {
        let frames = merge::many_ids(&mut self.groups, self.ungrouped > 0);
        self.frames.extend(frames);
        self.frames.truncate(MOST_FRAMES);
        let shapes = self.groups.iter().map(|group| group.shape.clone());
        self.places = shapes.zip(0..).collect();
        if self.groups.len() > MOST_GROUPS * 7 / 8 || self.frames.len() == MOST_FRAMES {
            self.next_merge = self.ungrouped * 16 + 64 * MOST_GROUPS as u64;
        }
    }

    pub fn into_groups(self) -> impl Iterator<Item = Group> {
        self.groups.into_iter()
    }
}
