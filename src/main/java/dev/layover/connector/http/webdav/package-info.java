/** A WebDAV server, such as Nextcloud, as a tree of files. */
package dev.layover.connector.http.webdav;
