//! Any JSON value, and its conversion to and from the standard types.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    /// A number, `true` or `false`. A number keeps its text, so that none loses a digit.
    Literal(String),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn string(text: &str) -> Self {
        Self::String(text.into())
    }

    pub fn object(fields: Vec<(&str, Json)>) -> Self {
        Self::Object(fields.into_iter().map(|(k, v)| (k.into(), v)).collect())
    }

    pub fn parse(text: &str) -> Self {
        Reader { rest: text }.value()
    }

    /// Reads words as an array. Text in double quotes is one word.
    pub fn parse_words(text: &str) -> Self {
        let (mut reader, mut words) = (Reader { rest: text }, Vec::new());
        while !reader.rest.trim_start().is_empty() {
            let is_quoted = reader.take('"');
            words.push(Self::String(if is_quoted {
                reader.string()
            } else {
                reader.until(" ")
            }));
        }
        Self::Array(words)
    }

    /// Returns the text of a single value, or else nothing.
    pub fn text(&self) -> &str {
        match self {
            Self::Literal(text) | Self::String(text) => text,
            _ => "",
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub fn fields(&self) -> &[(String, Json)] {
        match self {
            Self::Object(fields) => fields,
            _ => &[],
        }
    }

    pub fn keys(&self) -> Vec<String> {
        self.fields().iter().map(|(key, _)| key.clone()).collect()
    }

    /// Returns a value of an object, or null.
    pub fn at(&self, key: &str) -> &Json {
        let found = self.fields().iter().find(|(name, _)| name == key);
        found.map_or(&Self::Null, |(_, value)| value)
    }

    /// Returns an item of an array, or null.
    pub fn item(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&Self::Null)
    }

    /// Returns the items from `start` on, in arrays of `width` unless that is 0.
    pub fn rest(&self, start: usize, width: usize) -> Json {
        let rest = &self.items()[start..];
        Self::Array(match width {
            0 => rest.to_vec(),
            _ => rest
                .chunks(width)
                .map(|group| Self::Array(group.to_vec()))
                .collect(),
        })
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn read<T: Wire>(&self) -> T {
        T::from_json(self)
    }

    pub fn dump(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Literal(text) => text.clone(),
            Self::String(text) => quote(text),
            Self::Array(items) => {
                let parts: Vec<_> = items.iter().map(Self::dump).collect();
                format!("[{}]", parts.join(","))
            }
            Self::Object(fields) => {
                let parts: Vec<_> = fields
                    .iter()
                    .map(|(k, v)| format!("{}:{}", quote(k), v.dump()))
                    .collect();
                format!("{{{}}}", parts.join(","))
            }
        }
    }

    /// Writes every single value as it is, with spaces between.
    pub fn dump_words(&self) -> String {
        let mut words = vec![self.text().to_string()];
        words.extend(self.items().iter().map(Self::dump_words));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    pub fn refuse(&self, wanted: &str) -> ! {
        panic!("Expected {wanted} from the game, but read {}", self.dump())
    }
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..='\x1f' => quoted.extend([format!("\\u{:04x}", letter as u32)]),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn value(&mut self) -> Json {
        if self.take('"') {
            Json::String(self.string())
        } else if self.take('[') {
            Json::Array(self.list(']', Self::value))
        } else if self.take('{') {
            Json::Object(self.list('}', Self::field))
        } else {
            match self.until(",]} \t\r\n") {
                word if word == "null" => Json::Null,
                word => Json::Literal(word),
            }
        }
    }

    fn list<T>(&mut self, end: char, read: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.take(end) {
            assert!(items.is_empty() || self.take(','), "a comma is missing");
            items.push(read(self));
        }
        items
    }

    fn field(&mut self) -> (String, Json) {
        assert!(self.take('"'), "a key is missing");
        let key = self.string();
        assert!(self.take(':'), "a colon is missing");
        (key, self.value())
    }

    /// Skips spaces, and then `wanted` if it is next.
    fn take(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(wanted);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn until(&mut self, ends: &str) -> String {
        let end = self.rest.find(|letter| ends.contains(letter));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word.into()
    }

    /// Reads the rest of a string, whose opening quote has been taken.
    fn string(&mut self) -> String {
        let mut letters = self.rest.chars();
        let mut next = || letters.next().expect("a string has no end");
        let mut units: Vec<u16> = Vec::new(); // of UTF-16, as an escape may be half of a pair
        loop {
            let letter = match next() {
                '"' => break,
                '\\' => match next() {
                    'u' => {
                        let digits: String = (0..4).map(|_| next()).collect();
                        units.push(u16::from_str_radix(&digits, 16).expect("a bad escape"));
                        continue;
                    }
                    'b' => '\x08',
                    'f' => '\x0c',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                },
                other => other,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
        self.rest = letters.as_str();
        String::from_utf16_lossy(&units)
    }
}

/// A type that a message can hold.
pub trait Wire {
    fn from_json(json: &Json) -> Self;
    fn to_json(&self) -> Json;
}

macro_rules! literals {
    ($($type:ty)*) => {$(
        impl Wire for $type {
            fn from_json(json: &Json) -> Self {
                json.text().parse().unwrap_or_else(|_| json.refuse(stringify!($type)))
            }
            fn to_json(&self) -> Json {
                Json::Literal(format!("{self:?}"))
            }
        }
    )*};
}
literals!(i64 f64 bool);

impl Wire for Json {
    fn from_json(json: &Json) -> Self {
        json.clone()
    }
    fn to_json(&self) -> Json {
        self.clone()
    }
}

impl Wire for String {
    fn from_json(json: &Json) -> Self {
        json.text().into()
    }
    fn to_json(&self) -> Json {
        Json::string(self)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn from_json(json: &Json) -> Self {
        (!json.is_null()).then(|| json.read())
    }
    fn to_json(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::to_json)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn from_json(json: &Json) -> Self {
        json.items().iter().map(T::from_json).collect()
    }
    fn to_json(&self) -> Json {
        Json::Array(self.iter().map(T::to_json).collect())
    }
}

impl<K: Wire + Ord, T: Wire> Wire for BTreeMap<K, T> {
    fn from_json(json: &Json) -> Self {
        let fields = json.fields().iter();
        fields
            .map(|(k, v)| (Json::string(k).read(), v.read()))
            .collect()
    }
    fn to_json(&self) -> Json {
        let fields = self
            .iter()
            .map(|(k, v)| (k.to_json().text().into(), v.to_json()));
        Json::Object(fields.collect())
    }
}
