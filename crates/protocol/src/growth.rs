//! Serde helpers that let a released format gain fields.

use serde::{Deserialize, Deserializer};

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For a field at the end of a postcard message, which a sender may leave out.
pub fn trailing<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(reader: D) -> Result<T, D::Error> {
    Ok(T::deserialize(reader).unwrap_or_default())
}

/// For a field of a stored type that the border link embeds by position. JSON has the field and postcard does not, so
/// the link must carry it at its message's end.
pub mod json_only {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, writer: S) -> Result<S::Ok, S::Error> {
        if writer.is_human_readable() { value.serialize(writer) } else { writer.serialize_unit() }
    }

    pub fn deserialize<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(
        reader: D,
    ) -> Result<T, D::Error> {
        if reader.is_human_readable() { T::deserialize(reader) } else { Ok(T::default()) }
    }
}
