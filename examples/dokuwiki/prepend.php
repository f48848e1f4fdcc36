<?php
// Runs before each of DokuWiki's scripts. It moves the settings out of /etc, and adds the route that check.php reads.

define('DOKU_CONF', getenv('WIKI_DIR') . '/conf/');

if (($_SERVER['REQUEST_URI'] ?? '') === '/changes') {
    require __DIR__ . '/changes.php';
    exit;
}
