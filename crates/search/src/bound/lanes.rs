//! Thirty-two integers handled at once, in 16 or 32 bits, on any instruction set.
//!
//! A lane belongs to one split and sums the gains of its rows less the gains of the other rows.
//! Lane 0 holds every row, so it carries the plain sum.

use std::marker::PhantomData;
use std::ops::{Add, Sub};

use fearless_simd::{Select, i16x32, i32x16, prelude::*};

pub(crate) const LANES: usize = 32;

pub(crate) type Narrow<S> = Vectors<S, i16x32<S>, 1>;
pub(crate) type Wide<S> = Vectors<S, i32x16<S>, 2>;

pub(crate) trait Element: Copy + Default + Into<i64> {
    const BITS: usize = 8 * size_of::<Self>();

    /// `value`, which must fit.
    fn narrowed(value: i32) -> Self;

    /// The nearest value that fits, and whose negative does.
    fn clamped(value: i64) -> Self {
        let most = (1 << (Self::BITS - 1)) - 1;
        Self::narrowed(value.clamp(-most, most) as i32)
    }
}

impl Element for i16 {
    #[inline(always)]
    fn narrowed(value: i32) -> Self {
        debug_assert!(i16::try_from(value).is_ok(), "{value} does not fit a lane");
        value as i16
    }
}

impl Element for i32 {
    #[inline(always)]
    fn narrowed(value: i32) -> Self {
        value
    }
}

pub(crate) trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> {
    type Simd: Simd;
    type Element: Element;
    /// Less than any sum of gains.
    const LOWEST: i32;

    fn splat(simd: Self::Simd, value: i32) -> Self;
    fn load(simd: Self::Simd, values: &[Self::Element]) -> Self;
    /// `gain` in the lanes marked by `members`, and its negative in the others.
    fn signed(simd: Self::Simd, members: u32, gain: i32) -> Self;
    /// Lane 0 in every lane.
    fn plain(self) -> Self;
    /// In each lane, `gain` for every bit that it shares with `bits`.
    fn shared_bits(self, bits: Self::Element, gain: Self::Element) -> Self;
    fn abs(self) -> Self;
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Half the sum of two numbers of equal parity, without overflow.
    fn midpoint(self, other: Self) -> Self;
    fn element(&self, lane: usize) -> Self::Element;
    fn largest(self) -> i64;
    /// The lanes that reach their `threshold`.
    fn reaching(self, threshold: Self) -> u32;
    /// `other` in the lanes marked by `chosen`.
    fn replace(self, chosen: u32, other: Self) -> Self;
    /// Writes the lanes marked by `chosen` to the start of `out`, which has room for all lanes.
    fn pack(self, chosen: u32, out: &mut [Self::Element]);

    /// From the gains inside each lane's split to those less the gains outside it.
    #[inline(always)]
    fn less_outside(self) -> Self {
        self + (self - self.plain())
    }

    /// The sum of the absolute gains of the cells that each lane's split makes of `octants`.
    #[inline(always)]
    fn spread(octants: &[Self; 8]) -> Self {
        // |inside| + |outside| is the larger of |inside − outside| and |inside + outside|.
        let mut parts = *octants;
        for part in &mut parts {
            *part = part.abs().max(part.abs().plain());
        }
        let [a, b, c, d, e, f, g, h] = parts;
        ((a + b) + (c + d)) + ((e + f) + (g + h))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S, V, const N: usize>([V; N], PhantomData<S>);

/// Applies an expression to each vector. A closure might not be inlined, and would then lose
/// the instruction set.
macro_rules! each {
    ($from:expr, |$index:pat_param, $vector:ident| $value:expr) => {{
        let mut result = $from;
        for ($index, slot) in result.0.iter_mut().enumerate() {
            let $vector = *slot;
            *slot = $value;
        }
        result
    }};
}

impl<S: Simd, V: SimdInt<S>, const N: usize> Add for Vectors<S, V, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each!(self, |index, vector| vector + other.0[index])
    }
}

impl<S: Simd, V: SimdInt<S>, const N: usize> Sub for Vectors<S, V, N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        each!(self, |index, vector| vector - other.0[index])
    }
}

impl<S: Simd, V: SimdInt<S, Element: Element>, const N: usize> Lanes for Vectors<S, V, N> {
    type Simd = S;
    type Element = V::Element;
    const LOWEST: i32 = -1 << (<V::Element as Element>::BITS - 1);

    #[inline(always)]
    fn splat(simd: S, value: i32) -> Self {
        Self([V::splat(simd, Element::narrowed(value)); N], PhantomData)
    }

    #[inline(always)]
    fn load(simd: S, values: &[V::Element]) -> Self {
        each!(Self::splat(simd, 0), |index, _zero| {
            V::from_slice(simd, &values[index * V::LEN..][..V::LEN])
        })
    }

    #[inline(always)]
    fn signed(simd: S, members: u32, gain: i32) -> Self {
        let gain = Self::splat(simd, gain);
        (Self::splat(simd, 0) - gain).replace(members, gain)
    }

    #[inline(always)]
    fn replace(self, chosen: u32, other: Self) -> Self {
        each!(self, |index, vector| {
            let mask = V::Mask::from_bitmask(vector.token(), u64::from(chosen >> (index * V::LEN)));
            mask.select(other.0[index], vector)
        })
    }

    #[inline(always)]
    fn plain(self) -> Self {
        // Indexing a running sum itself makes the compiler keep it in pieces.
        let copy = self.0[0].max(self.0[0]);
        Self([V::splat(copy.token(), copy[0]); N], PhantomData)
    }

    #[inline(always)]
    fn shared_bits(self, bits: V::Element, gain: V::Element) -> Self {
        let simd = self.0[0].token();
        let (bits, gain) = (V::splat(simd, bits), V::splat(simd, gain));
        each!(self, |_, vector| (vector & bits).count_ones() * gain)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        each!(self, |_, vector| vector.abs())
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        each!(self, |index, vector| vector.max(other.0[index]))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        each!(self, |index, vector| vector.min(other.0[index]))
    }

    #[inline(always)]
    fn midpoint(self, other: Self) -> Self {
        debug_assert!(
            (self.element(1).into() ^ other.element(1).into()) & 1 == 0,
            "the parities differ"
        );
        each!(self, |index, vector| (vector & other.0[index]) + ((vector ^ other.0[index]) >> 1))
    }

    #[inline(always)]
    fn element(&self, lane: usize) -> V::Element {
        self.0[lane / V::LEN % N][lane % V::LEN]
    }

    #[inline(always)]
    fn largest(self) -> i64 {
        self.0[0].max(self.0[N - 1]).reduce_max().into()
    }

    #[inline(always)]
    fn reaching(self, threshold: Self) -> u32 {
        let mut lanes = 0;
        for (index, vector) in self.0.into_iter().enumerate() {
            lanes |= (vector.simd_ge(threshold.0[index]).to_bitmask() as u32) << (index * V::LEN);
        }
        lanes
    }

    #[inline(always)]
    fn pack(self, chosen: u32, out: &mut [V::Element]) {
        for (index, vector) in self.0.into_iter().enumerate() {
            let skipped = index * V::LEN;
            let mask = V::Mask::from_bitmask(vector.token(), u64::from(chosen >> skipped));
            let start = (chosen & ((1 << skipped) - 1)).count_ones() as usize;
            vector.compress(mask).store_slice(&mut out[start..start + V::LEN]);
        }
    }
}
