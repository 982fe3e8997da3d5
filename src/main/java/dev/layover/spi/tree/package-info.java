/**
 * What a system that keeps a tree of files implements, such as a folder, a bucket or a WebDAV
 * server.
 */
package dev.layover.spi.tree;
