//! As much of DNS (RFC 1035) as it takes to learn a name and answer with one address.

use std::net::Ipv4Addr;

const HEADER: usize = 12;
const MAX_NAME: usize = 255;
const TYPE_A: u16 = 1;
const TYPE_PTR: u16 = 12;

/// A standard query with one question.
#[derive(Debug)]
pub(super) struct Query<'a> {
    /// In lower case, with bytes that no host name has escaped.
    pub(super) name: String,
    kind: u16,
    id: [u8; 2],
    question: &'a [u8],
}

impl<'a> Query<'a> {
    pub(super) fn parse(packet: &'a [u8]) -> Option<Self> {
        let (header, body) = packet.split_first_chunk::<HEADER>()?;
        let [id_high, id_low, flags, _, 0, 1, ..] = *header else { return None };
        if flags & 0xF8 != 0 {
            return None;
        }
        let (mut labels, mut rest) = (Vec::new(), body);
        while let (&length @ 1..64, after) = rest.split_first()? {
            let (label, after) = after.split_at_checked(length.into())?;
            labels.push(label.to_ascii_lowercase().escape_ascii().to_string());
            rest = after;
        }
        let name_length = body.len() - rest.len() + 1;
        let [0, kind_high, kind_low, _, _, ..] = *rest else { return None };
        (name_length <= MAX_NAME && !labels.is_empty()).then(|| Self {
            name: labels.join("."),
            kind: u16::from_be_bytes([kind_high, kind_low]),
            id: [id_high, id_low],
            question: &body[..name_length + 4],
        })
    }

    /// Whether it asks for the name of an address, and so names no destination.
    pub(super) fn is_reverse(&self) -> bool {
        self.kind == TYPE_PTR
    }

    /// An answer that gives `address` if the query asks for one, and is empty otherwise.
    pub(super) fn answer(&self, address: Option<Ipv4Addr>) -> Vec<u8> {
        let address = address.filter(|_| self.kind == TYPE_A);
        // An authoritative response, with recursion available and no error.
        let header = [0x85, 0x80, 0, 1, 0, address.is_some().into(), 0, 0, 0, 0];
        let mut packet = [&self.id[..], &header, self.question].concat();
        if let Some(address) = address {
            // The name in the question, type A, class IN, a minute to live, four bytes.
            packet.extend([0xC0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4]);
            packet.extend(address.octets());
        }
        packet
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn query(labels: &[String]) -> Vec<u8> {
        let mut packet = vec![7, 9, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];
        for label in labels {
            packet.push(label.len().try_into().unwrap());
            packet.extend(label.bytes());
        }
        packet.extend([0, 0, 1, 0, 1]);
        packet
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_query_gives_its_name_and_gets_its_address(labels in prop::collection::vec("[a-zA-Z0-9-]{1,40}", 1..5)) {
            let packet = query(&labels);
            let parsed = Query::parse(&packet).unwrap();
            prop_assert_eq!(&parsed.name, &labels.join(".").to_lowercase());
            let answer = parsed.answer(Some(Ipv4Addr::new(198, 18, 0, 9)));
            prop_assert_eq!(&answer[HEADER..packet.len()], &packet[HEADER..]);
            prop_assert!(answer.starts_with(&[7, 9]) && answer.ends_with(&[198, 18, 0, 9]));
            for length in 0..packet.len() {
                prop_assert!(Query::parse(&packet[..length]).is_none());
            }
        }

        #[test]
        fn a_damaged_query_never_yields_control_characters(at in 0..25_usize, byte: u8) {
            let mut packet = query(&["host".into(), "test".into()]);
            packet[at] = byte;
            let name = Query::parse(&packet).map(|query| query.name).unwrap_or_default();
            prop_assert!(!name.contains(char::is_control));
        }
    }
}
