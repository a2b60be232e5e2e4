/** Modules that the host has compiled, where the package may not. The entries in `workerd/` fill it. */
export const precompiled: Partial<Record<'core' | 'route' | 'server', WebAssembly.Module>> = {};
