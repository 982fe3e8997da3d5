/** Amazon S3, and the servers that speak its protocol, as a tree of files. */
package dev.layover.connector.http.s3;
