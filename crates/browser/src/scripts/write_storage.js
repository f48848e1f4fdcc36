// Writes what `read_storage.js` or Playwright has read, where this page's origin has nothing yet.
// It opens the databases at once, so that a page's own requests for them wait behind it.
(stored) => {
  for (const name of ["localStorage", "sessionStorage"]) {
    if (!window[name].length) stored[name].forEach((item) => window[name].setItem(item.name, item.value));
  }

  const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
  const ARRAYS = { i8: "Int8", ui8: "Uint8", ui8c: "Uint8Clamped", i16: "Int16", ui16: "Uint16", i32: "Int32", ui32: "Uint32", f32: "Float32", f64: "Float64", bi64: "BigInt64", bui64: "BigUint64" };
  const SIMPLE = {
    v: (word) => (word === "null" ? null : word === "undefined" ? undefined : Number(word)),
    bi: BigInt,
    d: (time) => new Date(time),
    r: ({ p, f }) => new RegExp(p, f),
    e: ({ m, n }) => Object.assign(new Error(m), { name: n }),
    ab: ({ b }) => bytes(b),
    ta: ({ b, k = "DataView" }) => new window[k in ARRAYS ? `${ARRAYS[k]}Array` : k](bytes(b)),
    blob: ({ b, type, name }) => (name === undefined ? new Blob([bytes(b)], { type }) : new File([bytes(b)], name, { type })),
    key: ({ jwk, algorithm, type }) => crypto.subtle.importKey("jwk", jwk, algorithm, type !== "private", jwk.key_ops),
  };
  const decode = async (value, seen = []) => {
    if (typeof value !== "object" || value === null) return value;
    if ("ref" in value) return seen[value.ref - 1];
    const simple = Object.keys(SIMPLE).find((tag) => tag in value);
    if (simple) return SIMPLE[simple](value[simple]);
    // Earlier releases of Playwright write a list and an object in the second and third way.
    const [tag, ...encoded] = Array.isArray(value) ? value : value.a ? ["a", ...value.a] : ["o", ...value.o.flatMap(({ k, v }) => [k, v])];
    const [whole, parts] = [{ a: [], o: {}, m: new Map(), s: new Set() }[tag], []];
    seen.push(whole);
    for (const part of encoded) parts.push(await decode(part, seen));
    parts.forEach((part, at) => {
      if (tag === "a") whole.push(part);
      if (tag === "s") whole.add(part);
      if (tag === "m" && at % 2) whole.set(parts[at - 1], part);
      if (tag === "o" && at % 2) whole[parts[at - 1]] = part;
    });
    return whole;
  };
  const row = (record) => Promise.all(["value", "key"].map((part) => (part in record ? record[part] : decode(record[`${part}Encoded`]))));

  const create = ({ name, version, stores }) =>
    new Promise((resolve, reject) => {
      const opening = indexedDB.open(name, version);
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => resolve(opening.result.close());
      opening.onupgradeneeded = ({ oldVersion }) => {
        if (oldVersion > 0) return opening.transaction.abort();
        for (const { name, keyPath, keyPathArray, autoIncrement, indexes, records } of stores) {
          const store = opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
          indexes.forEach((index) => store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index));
          let rows;
          Promise.all(records.map(row)).catch((error) => (reject(error), [])).then((decoded) => (rows = decoded));
          // A transaction ends when it has no request left, so it is given some until the rows are decoded.
          const fill = () => (rows ? rows.forEach((parts) => store.put(...parts)) : (store.count().onsuccess = fill));
          fill();
        }
      };
    });
  return Promise.all(stored.indexedDB.map(create));
}
