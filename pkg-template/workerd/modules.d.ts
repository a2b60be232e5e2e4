// Cloudflare Workers compile no WebAssembly at run time. Their bundler turns an imported file into a compiled module.
declare module '*.wasm' {
  const compiled: WebAssembly.Module;
  export default compiled;
}
