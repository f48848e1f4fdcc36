<?php
// Passes if the wiki has the one change that the arguments name, and no other:
//   nothing | replace PAGE OLD NEW | create PAGE TEXT | upload TARGET FILE | set SETTING VALUE

[, $kind, $name, $first, $second] = array_pad($argv, 5, '');
$expected = match ($kind) {
    'nothing' => [],
    'replace' => ["pages/$name.txt" => str_replace($first, $second, file_get_contents("pages/$name.txt"))],
    'create' => ["pages/$name.txt" => $first],
    'upload' => ["media/$name" => file_get_contents($first)],
    'set' => ["settings/$name" => $first],
};
$changes = (fn () => require __DIR__ . '/changes.php')();

$faults = [];
foreach ($expected as $key => $text) {
    // Blank space at the end cannot be seen in the editor.
    if (!isset($changes[$key])) $faults[] = "$key was not saved";
    elseif (rtrim($changes[$key]) !== rtrim($text)) $faults[] = "$key is not as asked";
}
foreach (array_diff_key($changes, $expected) as $key => $_) $faults[] = "$key changed, which was not asked";
echo $faults ? 'fail: ' . implode('; ', $faults) : 'pass', "\n";
