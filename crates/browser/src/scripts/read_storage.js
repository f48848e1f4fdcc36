// What this page's origin has stored. Values are encoded as Playwright does, with `blob` and `key` for two that it lacks.
async () => {
  const result = (request) =>
    new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
  const base64 = (buffer, ...range) => btoa(new Uint8Array(buffer, ...range).reduce((text, byte) => text + String.fromCharCode(byte), ""));
  const encode = async (value, seen = new Map()) => {
    if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object" || value === null) return { v: String(value) };
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: base64(value) } };
    if (ArrayBuffer.isView(value)) return { ta: { b: base64(value.buffer, value.byteOffset, value.byteLength), k: value[Symbol.toStringTag] } };
    if (value instanceof Blob) return { blob: { b: base64(await value.arrayBuffer()), type: value.type, name: value.name } };
    if (window.CryptoKey && value instanceof CryptoKey) {
      if (!value.extractable) return { v: "undefined" };
      const { name, hash, namedCurve } = value.algorithm;
      return { key: { jwk: await crypto.subtle.exportKey("jwk", value), algorithm: { name, hash, namedCurve }, type: value.type } };
    }
    if (seen.has(value)) return { ref: seen.get(value) };
    seen.set(value, seen.size + 1);
    const [tag, ...parts] = Array.isArray(value) ? ["a", ...value]
      : value instanceof Set ? ["s", ...value]
      : value instanceof Map ? ["m", ...[...value].flat()]
      : ["o", ...Object.entries(value).flat()];
    const encoded = [tag];
    for (const part of parts) encoded.push(await encode(part, seen));
    return encoded;
  };

  const described = ({ name, keyPath }) => ({ name, [Array.isArray(keyPath) ? "keyPathArray" : "keyPath"]: keyPath });
  const readStore = async (store) => {
    const indexes = [...store.indexNames].map((name) => store.index(name));
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(result));
    const record = async (key, at) => ({ valueEncoded: await encode(values[at]), ...(store.keyPath === null && { keyEncoded: await encode(key) }) });
    return {
      ...described(store),
      autoIncrement: store.autoIncrement,
      indexes: indexes.map((index) => ({ ...described(index), unique: index.unique, multiEntry: index.multiEntry })),
      records: await Promise.all(keys.map(record)),
    };
  };
  const readDatabase = async ({ name }) => {
    const base = await result(indexedDB.open(name));
    const stores = [...base.objectStoreNames].map((store) => readStore(base.transaction(store).objectStore(store)));
    base.close();
    return { name, version: base.version, stores: await Promise.all(stores) };
  };
  const items = (storage) => Object.entries(storage).map(([name, value]) => ({ name, value }));
  return {
    localStorage: items(localStorage),
    sessionStorage: items(sessionStorage),
    indexedDB: await Promise.all((await indexedDB.databases()).map(readDatabase)),
  };
}
