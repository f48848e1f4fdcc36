<?php
// Gives each page, upload, setting and account file that differs from the wiki's first state, with null for one
// that is gone.

function files(string $kind, string $folder): array
{
    $found = [];
    foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder, FilesystemIterator::SKIP_DOTS)) as $path => $_) {
        $found[$kind . substr($path, strlen($folder))] = file_get_contents($path);
    }
    return $found;
}

// By value, as the configuration manager rewrites the whole file.
function settings(string $folder): array
{
    $conf = [];
    require "$folder/local.php";
    $found = files('conf', $folder);
    unset($found['conf/local.php'], $found['conf/local.php.bak.php']);
    foreach ($conf as $name => $value) {
        $found["settings/$name"] = is_array($value) ? json_encode($value) : (string) $value;
    }
    return $found;
}

[$wiki] = glob(getenv('COACT_SITE_HOME') . '/dokuwiki.*');
$first = files('pages', __DIR__ . '/pages') + settings("$wiki/conf.first");
$now = files('pages', "$wiki/data/pages") + files('media', "$wiki/data/media") + settings("$wiki/conf");
$gone = array_fill_keys(array_keys(array_diff_key($first, $now)), null);
return array_diff_assoc($now, $first) + $gone;
