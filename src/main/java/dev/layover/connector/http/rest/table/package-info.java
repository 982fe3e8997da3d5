/**
 * Turns the operations on a table of a REST API into calls, and the replies into rows. It follows
 * an application's definition, or else the usual shape of such APIs.
 */
package dev.layover.connector.http.rest.table;
