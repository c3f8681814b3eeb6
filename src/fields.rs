//! The input of a call: a JSON object of a few fields, for which a list is cheaper than a hash map.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

/// Past this many fields, looking through them all for each new one would be slow.
const FEW: usize = 16;

/// In written order, with no name twice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields(Vec<(String, Value)>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// As in JavaScript, a name that is given again keeps its place and takes the later value.
    pub fn insert(&mut self, name: String, value: Value) {
        match self.0.iter_mut().find(|(own, _)| *own == name) {
            Some(field) => field.1 = value,
            None => self.0.push((name, value)),
        }
    }

    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| keeps(name));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter().map(|(name, value)| (name, value))
    }
}

impl FromIterator<(String, Value)> for Fields {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(fields: I) -> Self {
        let mut fields = fields.into_iter().fuse();
        let mut few = Self::default();
        fields.by_ref().take(FEW).for_each(|(name, value)| few.insert(name, value));
        let Some(further) = fields.next() else { return few };
        Self(few.0.into_iter().chain([further]).chain(fields).collect::<Map<_, _>>().into_iter().collect())
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;
        impl<'de> Visitor<'de> for Object {
            type Value = Fields;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Fields, A::Error> {
                std::iter::from_fn(|| object.next_entry().transpose()).collect()
            }
        }
        deserializer.deserialize_map(Object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_name_takes_its_last_value() {
        for between in [0, FEW - 2, FEW - 1, 3 * FEW] {
            let others: String = (0..between).map(|number| format!(r#""f{number}":1,"#)).collect();
            let fields: Fields =
                serde_json::from_str(&format!(r#"{{"command":"ls",{others}"command":"rm"}}"#)).unwrap();
            let written = format!(r#"{{"command":"rm",{others}}}"#).replace(",}", "}");
            assert_eq!(serde_json::to_string(&fields).unwrap(), written);
        }
    }
}
