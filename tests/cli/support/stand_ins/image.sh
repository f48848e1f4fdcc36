#!/bin/sh
# shellcheck shell=sh
# Each command of the stand-ins' images, by the name that it is called. What a database would hold is a file in /state.
fail() { echo "$*" >&2; exit 1; }
need_database() { [ -e /dev/shm/database ] || fail "cannot connect to the database"; }
magento="php /var/www/magento2/bin/magento"

case "${0##*/} $*" in
"boot "* | "runsvdir-start "*)
    [ "$0" != /bin/boot ] || [ "$SITE $SET" != "gitlab original" ] || fail "WebArena starts it with runsvdir-start"
    trap exit TERM
    if [ "$SITE" = map ]; then chown -R 5 /data/database /data/nominatim || fail "its databases cannot be written"; fi
    if [ "$WA_ENV_CTRL_ENABLE" = true ]; then httpd -p 8877; fi
    # The pages are up before the database.
    (sleep 0.5; touch /dev/shm/database) &
    /bin/stand-in --exact --include-ignored "$TEST" &
    wait $!
    ;;
"php /var/www/magento2/bin/magento setup:store-config:set --base-url=http://"*) need_database && echo "${3#*=}" >/state/saved/base_url ;;
"$magento config:set admin/security/password_is_forced "[01] | "$magento config:set admin/security/password_lifetime "[0-9]*)
    need_database && echo "$4" >"/state/saved/${3##*/}"
    ;;
"php /var/www/magento2/bin/magento cache:flush") need_database && cp /state/saved/* /state/ ;;
"php -r "*localhost:9200/_cluster/health*) [ -e /dev/shm/database ] ;;
"mysql --user=magentouser --password=MyPassword magentodb --execute "*)
    need_database
    case $5 in
    "SELECT 1" | "UPDATE core_config_data SET value = 'http://"*"/' WHERE path = 'web/secure/base_url'") ;;
    *) fail "no such statement, table or column: $5" ;;
    esac
    ;;
"psql -h localhost -U postmill -d postmill -c "*)
    [ "$PGPASSWORD" = postmill ] || fail "password authentication failed"
    need_database
    case $8 in
    "SELECT 1") ;;
    "UPDATE users SET whitelisted = true WHERE username = 'MarvelsGrantMan136'") touch /state/whitelisted ;;
    *) fail "no such statement, table or column: $8" ;;
    esac
    ;;
"gitlab-ctl reconfigure") need_database && sed -n "s/^external_url '\(.*\)'$/\1/p" /etc/gitlab/gitlab.rb | tail -n 1 >/state/base_url ;;
"gitlab-ctl stop") rm /dev/shm/database ;;
"env-ctrl status") need_database ;;
"env-ctrl init --base-url "*)
    case $SITE in shopping*) $magento setup:store-config:set "--base-url=$3" || exit ;; *) exit ;; esac
    [ "$SITE" = shopping ] || $magento config:set admin/security/password_is_forced 0
    $magento cache:flush
    ;;
*) fail "${0##*/}: no such use: $*" ;;
esac
