/**
 * Trees of files as sources and destinations, whatever system keeps them, and the local folder as
 * one such tree.
 */
package dev.layover.connector.tree;
