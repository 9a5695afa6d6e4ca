//! Every level that this CPU has, against naive loops, over odd lengths and alignments.

use super::*;

fn kernels() -> Vec<Kernel> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(best)];
    levels.into_iter().flatten().map(Kernel).collect()
}

/// Bytes with stretches of noise, zeros and ones, so that carries reach every plane.
fn sample(len: usize, seed: u64) -> Vec<u8> {
    let mut state = seed * 2 + 1;
    let byte = |index: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        match (index as u64 / 700 + seed) % 4 {
            0 => 0xff,
            1 if !index.is_multiple_of(97) => 0,
            _ => (state >> 56) as u8,
        }
    };
    (0..len).map(byte).collect()
}

fn for_each_input(check: impl Fn(Kernel, &[u8], &[u8])) {
    for len in (0..300).chain([511, 512, 513, 1023, 1025, 4099, 20_001]) {
        let (a, b) = (sample(len + 64, len as u64), sample(len + 64, len as u64 + 2));
        for (kernel, skew) in kernels().into_iter().flat_map(|k| [0, 1, 7, 33].map(|s| (k, s))) {
            check(kernel, &a[skew..][..len], &b[63 - skew..][..len]);
        }
    }
}

fn offsets(bytes: &[u8]) -> Vec<u32> {
    let is_set = |bit: &u32| bytes[*bit as usize / 8] >> (7 - bit % 8) & 1 == 1;
    (0..bytes.len() as u32 * 8).filter(is_set).collect()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_levels_of_this_cpu_are_tested() {
    println!("levels: {:?}", kernels());
    let has_avx2 = kernels().iter().any(|kernel| kernel.0.as_avx2().is_some());
    assert_eq!(has_avx2, is_x86_feature_detected!("avx2"));
}

#[test]
fn counts() {
    for_each_input(|kernel, a, b| {
        assert_eq!(kernel.count(a), offsets(a).len() as u64);
        let both: Vec<u8> = a.iter().zip(b).map(|(a, b)| a & b).collect();
        assert_eq!(kernel.count_of(And, a, b), offsets(&both).len() as u64);
    });
}

#[test]
fn gates_pad_a_short_source_with_zeros() {
    fn check<G: Gate>(gate: G, naive: fn(u8, u8) -> u8) {
        for_each_input(|kernel, a, b| {
            let short = &b[..b.len() - b.len() / 5];
            let padded = short.iter().chain(std::iter::repeat(&0));
            let expected: Vec<u8> = a.iter().zip(padded).map(|(a, b)| naive(*a, *b)).collect();
            let mut target = a.to_vec();
            kernel.apply(gate, &mut target, short);
            assert_eq!(target, expected);
        });
    }
    check(And, |a, b| a & b);
    check(Or, |a, b| a | b);
    check(Xor, |a, b| a ^ b);
    check(AndNot, |a, b| a & !b);
    check(NotAnd, |a, b| !a & b);
}

#[test]
fn folds_use_every_source() {
    for_each_input(|kernel, a, b| {
        let c = sample(a.len(), 6);
        let mut target = vec![0x55; a.len()];
        kernel.fold(Xor, &mut target, &[a, b, &c]);
        assert!((0..a.len()).all(|i| target[i] == 0x55 ^ a[i] ^ b[i] ^ c[i]));
        assert_eq!(
            kernel.count_fold(Xor, &vec![0x55; a.len()], &[a, b, &c]),
            offsets(&target).len() as u64
        );
    });
}

#[test]
fn lists_fill_any_room() {
    for_each_input(|kernel, a, _| {
        let expected: Vec<u32> = offsets(a).iter().map(|offset| offset + 800).collect();
        for room in [expected.len() / 2, expected.len(), expected.len() + 100] {
            let mut out = vec![0; room];
            let written = kernel.list(a, 800, &mut out);
            assert_eq!(out[..written], expected[..room.min(expected.len())]);
        }
    });
}

#[test]
fn lists_scattered_users_up_to_the_last_offset() {
    for_each_input(|kernel, a, b| {
        let thinned =
            |(at, (a, b)): (usize, (&u8, &u8))| if at % 13 == 0 { a & b & 0x5d } else { 0 };
        let bytes = Vec::from_iter(a.iter().zip(b).enumerate().map(thinned));
        let base = 0_u32.wrapping_sub(8 * bytes.len() as u32);
        let expected = Vec::from_iter(offsets(&bytes).iter().map(|offset| base + offset));
        for room in [expected.len() / 2, expected.len(), expected.len() + 3] {
            let mut out = vec![0; room];
            let written = kernel.list(&bytes, base, &mut out);
            assert_eq!(out[..written], expected[..room.min(expected.len())]);
        }
    });
}

#[test]
fn skips() {
    for_each_input(|kernel, a, _| {
        for filler in [0, 0xff] {
            assert_eq!(kernel.skip(a, filler), a.iter().position(|&byte| byte != filler));
        }
    });
}

fn for_each_stack(check: impl Fn(Kernel, &[&[u8]])) {
    for (count, len) in [(1, 64), (2, 128), (7, 1088), (31, 192), (32, 64), (520, 64)] {
        let mut rows: Vec<Vec<u8>> = (0..count).map(|seed| sample(len + 1, seed)).collect();
        // Some counters must climb all the way.
        rows.iter_mut().for_each(|row| row[9] |= 0x21);
        let rows: Vec<&[u8]> = rows.iter().map(|row| &row[1..]).collect();
        kernels().into_iter().for_each(|kernel| check(kernel, &rows));
    }
}

fn column(rows: &[&[u8]], bit: usize) -> Vec<bool> {
    rows.iter().map(|row| row[bit / 8] >> (7 - bit % 8) & 1 == 1).collect()
}

#[test]
fn triangles_and_chains() {
    for_each_stack(|kernel, rows| {
        let right = &rows[..rows.len().min(32)];
        let columns: Vec<_> = (0..right[0].len() * 8).map(|bit| column(right, bit)).collect();
        let count = |test: &dyn Fn(&[bool]) -> bool| {
            1 + columns.iter().filter(|bits| test(bits)).count() as u64
        };
        let left: Vec<&[u8]> = right.iter().rev().take(20).copied().collect();
        let cells = (0..left.len()).flat_map(|i| (i..right.len()).map(move |j| (i, j)));
        let expected: Vec<_> =
            cells.map(|(i, j)| count(&|bits| bits[right.len() - 1 - i] && bits[j])).collect();
        let mut counts = vec![1; expected.len()];
        kernel.count_triangle(&left, right, right.len(), &mut counts);
        assert_eq!(counts, expected);

        let mut counts = vec![1; right.len()];
        kernel.count_chain(&mut vec![0xff; right[0].len()], right, &mut counts);
        let expected = (0..right.len()).map(|j| count(&|bits| !bits[..=j].contains(&false)));
        assert_eq!(counts, Vec::from_iter(expected));
    });
}

#[test]
fn a_triangle_of_several_bands_with_ragged_edges() {
    let rows = Vec::from_iter((0..=u8::MAX).map(|byte| [byte; WIDEST]));
    let rows = Vec::from_iter(rows.iter().map(|row| &row[..]));
    for width in [1, 2, 5, 6, 31, 44, 45, 120, 256, 300] {
        let cells = (0..213_u8).flat_map(|i| (i..=u8::MAX).take(width).map(move |j| i & j));
        let expected =
            Vec::from_iter(cells.map(|both| u64::from(both.count_ones()) * WIDEST as u64));
        for kernel in kernels() {
            let mut counts = vec![0; expected.len()];
            kernel.count_triangle(&rows[..213], &rows, width, &mut counts);
            assert_eq!(counts, expected);
        }
    }
}

#[test]
fn counters() {
    for_each_stack(|kernel, rows| {
        for grace in [false, true] {
            let [mut tally, mut last, mut longest] =
                [(); 3].map(|()| vec![9; rows[0].len() * 8 - 5]);
            kernel.tally(rows, &mut tally);
            let everyone = vec![u8::MAX; rows[0].len()];
            let mut keeps = rows.to_vec();
            if grace {
                keeps[rows.len() - 1] = &everyone;
            }
            kernel.runs(rows, &keeps, &mut last, &mut longest);
            for bit in 0..tally.len() {
                let mut bits = column(rows, bit);
                bits.pop_if(|set| grace && !*set);
                let runs: Vec<u16> = bits.split(|set| !set).map(|run| run.len() as u16).collect();
                assert_eq!(tally[bit], runs.iter().sum::<u16>());
                assert_eq!(
                    (Some(&last[bit]), Some(&longest[bit])),
                    (runs.last(), runs.iter().max())
                );
            }
        }
    });
}
