-- The faults that years of use leave in old.sql.

-- One client twice. Only the second record has the email, and a file hangs under it.
INSERT INTO tblClient VALUES (108, 'VAN002', 'I', 'VANTERPOOL, Petra', 'Petra', '88 Quay St', 'Saltmere', 'SM3 2QS', '01632 960104', 'petra.v@example.com', '25/06/1974', 'N');
INSERT INTO tblFile VALUES (509, 'VAN002/1', 108, 'Lease of a mooring', 'CONV', 5, 1, '2021-07-05', NULL, 'O', 'FF', NULL);

-- An impossible date, and a name that was decoded twice.
INSERT INTO tblClient VALUES (109, 'LEF001', 'I', 'RenÃ©e Lefort', 'Mme Lefort', '7 Weir Cottages', 'Saltmere', 'SM2 4WC', '07700 900109', 'r.lefort@example.com', '31/02/1966', 'Y');

-- A file for training, with records under it.
INSERT INTO tblFile VALUES (510, 'ZZZ001/1', 109, 'TRAINING FILE - do not use', 'LIT', 1, 1, '2021-01-04', NULL, 'O', 'HR', NULL);
INSERT INTO tblBill VALUES (77, 'B21-000', 510, '2021-01-05', 100, 0, 20, 120, 'P', 9);
INSERT INTO tblReceipt VALUES (7, 77, '2021-01-06', 120, 'CHQ', 'TEST', 0);
INSERT INTO tblTimeSheet VALUES (9010, 510, 1, '2021-01-04', 'TEL', 6, 310, 'Test entry', -1, 77, 300);
INSERT INTO tblKeyDate VALUES (7, 510, 1, '20/01/2021', 'Test reminder', 'R', 0, 0);

-- A diary entry whose file is gone, and time with no narrative.
INSERT INTO tblKeyDate VALUES (8, 499, 2, '14/05/2019', 'Destroy papers', 'R', 0, 0);
INSERT INTO tblTimeSheet VALUES (9011, 505, 2, '2021-05-11', 'TEL', 18, 295, NULL, -1, NULL, 322);

-- A reminder that leaves its notice to the system.
INSERT INTO tblKeyDate VALUES (9, 509, 5, '30/07/2021', 'Chase the landlord', 'R', NULL, 0);
