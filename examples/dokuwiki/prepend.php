<?php
// Runs before each of DokuWiki's scripts. It moves the settings out of /etc.

define('DOKU_CONF', getenv('WIKI_DIR') . '/conf/');
