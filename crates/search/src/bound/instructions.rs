use fearless_simd::Level;

/// A set of vector instructions that this machine has. All give the same rules.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    /// Its usual name, such as "AVX2".
    pub name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// Every set that the search can use here. The first is the fastest, and the default.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE2", best.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", best.as_neon().map(Level::Neon)),
            ("portable", best.is_fallback().then_some(best)),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }
}
