// Runs in the pages of a login. An application may bind its session to a key that it makes and stores, and that key can
// be carried into the episodes only if it may be exported.
if (window.SubtleCrypto) {
  const { generateKey } = SubtleCrypto.prototype;
  SubtleCrypto.prototype.generateKey = function (algorithm, _, usages) {
    return generateKey.call(this, algorithm, true, usages);
  };
}
