# MediaWiki on Apache and MariaDB, from Debian's packages. The wiki itself is made by the `setup` in coact.toml.
FROM debian:12
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        apache2 libapache2-mod-php mariadb-server mediawiki php-apcu php-mysql >/dev/null \
    && rm -rf /var/lib/apt/lists/* \
    && sed -i 's#/var/www/html#/var/lib/mediawiki#' /etc/apache2/sites-available/000-default.conf \
    && a2enconf -q mediawiki
COPY serve /usr/local/bin/
EXPOSE 80
CMD ["serve"]
