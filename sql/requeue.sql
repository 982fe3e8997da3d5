-- Puts a table's rows with one error code into a batch, as not yet tried. Rows that are in doubt stay so.
update :"table"
set status_referencecode = null, status_subject = null, batch_number = :'batch'
where status_referencecode = :'code' and status_referencecode not in ('IN_DOUBT', 'CONFLICT');
