-- An invented law firm's old practice system, as exported from Access. dirt.sql adds its faults.
CREATE TABLE tblFeeEarner (
  FeeEarnerID INTEGER NOT NULL PRIMARY KEY,
  Initials VARCHAR(4),
  Forename VARCHAR(30),
  Surname VARCHAR(30),
  EMail VARCHAR(80),
  Grade VARCHAR(1),
  ChargeOutRate CURRENCY,
  StillHere BIT,
  RoomNo VARCHAR(5)
);

CREATE TABLE tlkpWorkType (
  WorkTypeCode VARCHAR(4) NOT NULL PRIMARY KEY,
  WorkTypeDesc VARCHAR(50),
  NominalCode VARCHAR(6),
  InUse BIT
);

CREATE TABLE tlkpActivity (
  ActivityCode VARCHAR(3) NOT NULL PRIMARY KEY,
  ActivityDesc VARCHAR(40),
  DefaultUnits INTEGER,
  SortOrder INTEGER
);

CREATE TABLE tblClient (
  ClientID INTEGER NOT NULL PRIMARY KEY,
  ClientRef VARCHAR(8),
  ClientType VARCHAR(1),
  ClientName VARCHAR(80),
  Salutation VARCHAR(40),
  Addr1 VARCHAR(50),
  Town VARCHAR(30),
  PostCode VARCHAR(8),
  TelDay VARCHAR(20),
  EMail VARCHAR(80),
  DOB VARCHAR(10),
  IDChecked VARCHAR(1)
);

CREATE TABLE tblFile (
  FileID INTEGER NOT NULL PRIMARY KEY,
  FileRef VARCHAR(12),
  ClientID INTEGER REFERENCES tblClient(ClientID),
  Re VARCHAR(120),
  WorkType VARCHAR(4) REFERENCES tlkpWorkType(WorkTypeCode),
  FeeEarnerID INTEGER REFERENCES tblFeeEarner(FeeEarnerID),
  PartnerID INTEGER,
  DateOpened DATETIME,
  DateClosed DATETIME,
  FileStatus VARCHAR(1),
  FeeBasis VARCHAR(2),
  ArchiveBox VARCHAR(8)
);

CREATE TABLE tblOtherSide (
  OtherSideID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER REFERENCES tblFile(FileID),
  PartyName VARCHAR(80),
  Capacity VARCHAR(3),
  TheirSolicitors VARCHAR(80),
  TheirRef VARCHAR(20),
  DXNumber VARCHAR(25)
);

CREATE TABLE tblBill (
  BillID INTEGER NOT NULL PRIMARY KEY,
  BillNo VARCHAR(8),
  FileID INTEGER REFERENCES tblFile(FileID),
  BillDate DATETIME,
  ProfitCosts CURRENCY,
  Disbs CURRENCY,
  VAT CURRENCY,
  Gross CURRENCY,
  BillStatus VARCHAR(1),
  TimesPrinted INTEGER
);

CREATE TABLE tblTimeSheet (
  TimeID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER REFERENCES tblFile(FileID),
  FeeEarnerID INTEGER REFERENCES tblFeeEarner(FeeEarnerID),
  WorkDate DATETIME,
  ActivityCode VARCHAR(3) REFERENCES tlkpActivity(ActivityCode),
  Mins INTEGER,
  Rate CURRENCY,
  Narrative MEMO,
  Chargeable BIT,
  BillID INTEGER,
  PostingBatch INTEGER
);

CREATE TABLE tblDisbursement (
  DisbID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER REFERENCES tblFile(FileID),
  DatePaid DATETIME,
  Payee VARCHAR(60),
  Details VARCHAR(120),
  Net CURRENCY,
  Vatable VARCHAR(1),
  ChequeNo VARCHAR(8),
  BillID INTEGER
);

CREATE TABLE tblReceipt (
  ReceiptID INTEGER NOT NULL PRIMARY KEY,
  BillID INTEGER REFERENCES tblBill(BillID),
  DateRecd DATETIME,
  Amount CURRENCY,
  HowPaid VARCHAR(3),
  PayingInRef VARCHAR(20),
  Banked BIT
);

CREATE TABLE tblClientLedger (
  LedgerID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER REFERENCES tblFile(FileID),
  PostDate DATETIME,
  DrCr VARCHAR(2),
  Amount CURRENCY,
  Particulars VARCHAR(100),
  PostedBy INTEGER,
  Reconciled BIT,
  RunningBal CURRENCY
);

CREATE TABLE tblKeyDate (
  KeyDateID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER,
  WhoFor INTEGER,
  DiaryDate VARCHAR(10),
  Entry VARCHAR(100),
  DateType VARCHAR(1),
  WarnDays INTEGER,
  Done BIT
);

CREATE TABLE tblAttendanceNote (
  NoteID INTEGER NOT NULL PRIMARY KEY,
  FileID INTEGER,
  Author INTEGER,
  NoteDate DATETIME,
  Heading VARCHAR(60),
  NoteText MEMO,
  Typist VARCHAR(3)
);

CREATE TABLE tblDeedsStore (
  PacketID INTEGER NOT NULL PRIMARY KEY,
  ClientID INTEGER,
  DocumentType VARCHAR(20),
  Description VARCHAR(100),
  Shelf VARCHAR(6),
  DateIn DATETIME,
  DateOut DATETIME
);

CREATE TABLE tblContacts (
  ContactID INTEGER NOT NULL PRIMARY KEY,
  Company VARCHAR(60),
  Supplies VARCHAR(40),
  Phone VARCHAR(20),
  OurAccountNo VARCHAR(12),
  ContractRenewal VARCHAR(10)
);

INSERT INTO tblFeeEarner VALUES (1, 'HVP', 'Harriet', 'Penhallow', 'h.penhallow@example.org', 'P', 310, -1, '1.01');
INSERT INTO tblFeeEarner VALUES (2, 'DOA', 'Dele', 'Akinwande', 'd.akinwande@example.org', 'P', 295, -1, '1.02');
INSERT INTO tblFeeEarner VALUES (3, 'MRS', 'Miriam', 'Stroudley', 'm.stroudley@example.org', 'S', 220, -1, '2.04');
INSERT INTO tblFeeEarner VALUES (4, 'TJC', 'Tobias', 'Crake', 't.crake@example.org', 'S', 205, 0, NULL);
INSERT INTO tblFeeEarner VALUES (5, 'NB', 'Nisha', 'Bhandal', 'n.bhandal@example.org', 'L', 120, -1, '2.07');
INSERT INTO tblFeeEarner VALUES (6, 'EWL', 'Ewan', 'Lathbury', 'e.lathbury@example.org', 'T', 110, -1, '2.07');

INSERT INTO tlkpWorkType VALUES ('CONV', 'Residential Conveyancing', '4010', -1);
INSERT INTO tlkpWorkType VALUES ('FAM', 'Family', '4020', -1);
INSERT INTO tlkpWorkType VALUES ('LIT', 'Civil Litigation', '4030', -1);
INSERT INTO tlkpWorkType VALUES ('PROB', 'Wills and Probate', '4040', -1);
INSERT INTO tlkpWorkType VALUES ('CRIM', 'Crime', '4050', 0);

INSERT INTO tlkpActivity VALUES ('ATT', 'Attendance on client', 5, 1);
INSERT INTO tlkpActivity VALUES ('DRA', 'Drafting', 5, 2);
INSERT INTO tlkpActivity VALUES ('TEL', 'Telephone call', 1, 3);
INSERT INTO tlkpActivity VALUES ('CRT', 'At court', 10, 4);
INSERT INTO tlkpActivity VALUES ('LO', 'Letter out', 1, 5);

INSERT INTO tblClient VALUES (101, 'ASH001', 'I', 'Rosalind Ashgrove', 'Mrs Ashgrove', '14 Tanpit Lane', 'Wexcombe', 'WX1 4TL', '01632 960101', 'rosalind.a@example.com', '17/03/1958', 'Y');
INSERT INTO tblClient VALUES (102, 'BRI001', 'C', 'Brindlecote Joinery Ltd', 'Sirs', 'Unit 3, Mill Yard', 'Wexcombe', 'WX2 8MY', '01632 960102', 'office.brindlecote@example.com', NULL, 'Y');
INSERT INTO tblClient VALUES (103, 'OKO001', 'I', 'Samuel Okorafor', 'Sam', '2 Linnet Close', 'Harbury Cross', 'WX7 1LC', '07700 900103', 's.okorafor@example.com', '02/11/1981', 'Y');
INSERT INTO tblClient VALUES (104, 'VAN001', 'I', 'Petra Vanterpool', 'Ms Vanterpool', '88 Quay Street', 'Saltmere', 'SM3 2QS', '01632 960104', NULL, '25/06/1974', 'N');
INSERT INTO tblClient VALUES (105, 'FEN001', 'C', 'Fenwold Dairies LLP', 'Mr Garrity', 'Fenwold Farm', 'Little Orm', 'WX9 5FF', '01632 960105', 'accounts.fenwold@example.com', NULL, 'Y');
INSERT INTO tblClient VALUES (106, 'MAL001', 'I', 'Idris Malpass', 'Mr Malpass', '5 Chapel Row', 'Saltmere', 'SM1 6CR', '07700 900106', 'idris.m@example.com', '09/01/1949', 'Y');
INSERT INTO tblClient VALUES (107, 'ASH002', 'I', 'Colm Ashby', 'Mr Ashby', '31 Orchard Way', 'Wexcombe', 'WX1 9OW', '07700 900107', 'colm.ashby@example.com', '30/08/1990', 'N');

INSERT INTO tblFile VALUES (501, 'ASH001/1', 101, 'Sale of 14 Tanpit Lane', 'CONV', 3, 1, '2021-01-11', '2021-05-04', 'C', 'FF', 'B0412');
INSERT INTO tblFile VALUES (502, 'BRI001/1', 102, 'Unpaid invoices - Corvane Homes', 'LIT', 2, 2, '2021-02-03', NULL, 'O', 'HR', NULL);
INSERT INTO tblFile VALUES (503, 'OKO001/1', 103, 'Divorce and finances', 'FAM', 3, 1, '2021-02-22', NULL, 'O', 'HR', NULL);
INSERT INTO tblFile VALUES (504, 'VAN001/1', 104, 'Accident at Saltmere marina', 'LIT', 4, 2, '2021-03-08', NULL, 'H', 'CF', NULL);
INSERT INTO tblFile VALUES (505, 'FEN001/1', 105, 'Boundary dispute, Long Meadow', 'LIT', 2, 2, '2021-03-15', NULL, 'O', 'HR', NULL);
INSERT INTO tblFile VALUES (506, 'MAL001/1', 106, 'Estate of the late Enid Malpass', 'PROB', 1, 1, '2021-04-06', NULL, 'O', 'HR', NULL);
INSERT INTO tblFile VALUES (507, 'ASH002/1', 107, 'Purchase of 31 Orchard Way', 'CONV', 5, 1, '2021-04-19', '2021-08-02', 'C', 'FF', 'B0419');
INSERT INTO tblFile VALUES (508, 'ASH001/2', 101, 'New will', 'PROB', 6, 1, '2021-06-01', NULL, 'O', 'FF', NULL);

INSERT INTO tblOtherSide VALUES (1, 501, 'Lena Tuckwell', 'BUY', 'Orrin & Pask', 'OP/4471', 'DX 9001 Saltmere');
INSERT INTO tblOtherSide VALUES (2, 502, 'Corvane Homes Ltd', 'DEF', 'Halbeck Legal', 'HL.COR.22', 'DX 9044 Wexcombe');
INSERT INTO tblOtherSide VALUES (3, 503, 'Adaeze Okorafor', 'RES', 'Marrable Family Law', 'MF/OKO/1', NULL);
INSERT INTO tblOtherSide VALUES (4, 504, 'Saltmere Moorings Ltd', 'DEF', 'Halbeck Legal', 'HL.SAL.07', 'DX 9044 Wexcombe');
INSERT INTO tblOtherSide VALUES (5, 504, 'Piers Hollin', 'WIT', NULL, NULL, NULL);
INSERT INTO tblOtherSide VALUES (6, 507, 'Gwen Tarrow', 'SEL', 'Orrin & Pask', 'OP/4590', 'DX 9001 Saltmere');

INSERT INTO tblBill VALUES (71, 'B21-014', 501, '2021-04-30', 850, 6, 170, 1026, 'P', 2);
INSERT INTO tblBill VALUES (72, 'B21-019', 502, '2021-05-28', 1475, 455, 295, 2225, 'P', 1);
INSERT INTO tblBill VALUES (73, 'B21-023', 503, '2021-06-30', 660, 593, 132, 1385, 'S', 3);
INSERT INTO tblBill VALUES (74, 'B21-027', 507, '2021-07-30', 795, 284, 159, 1238, 'P', 1);
INSERT INTO tblBill VALUES (75, 'B21-028', 505, '2021-07-30', 590, 0, 118, 708, 'W', 4);
INSERT INTO tblBill VALUES (76, 'B21-031', 506, '2021-08-31', 930, 273, 186, 1389, 'D', 0);

INSERT INTO tblTimeSheet VALUES (9001, 502, 2, '2021-02-04', 'ATT', 60, 295, 'Taking instructions from director', -1, 72, 310);
INSERT INTO tblTimeSheet VALUES (9002, 502, 2, '2021-03-02', 'DRA', 240, 295, 'Particulars of claim', -1, 72, 314);
INSERT INTO tblTimeSheet VALUES (9003, 503, 3, '2021-03-05', 'ATT', 180, 220, 'Going through financial disclosure', -1, 73, 314);
INSERT INTO tblTimeSheet VALUES (9004, 504, 4, '2021-03-10', 'TEL', 12, 205, 'Call to witness', 0, NULL, 315);
INSERT INTO tblTimeSheet VALUES (9005, 505, 2, '2021-04-12', 'LO', 120, 295, 'Letter before action', -1, 75, 320);
INSERT INTO tblTimeSheet VALUES (9006, 506, 1, '2021-05-17', 'DRA', 180, 310, 'Estate accounts', -1, 76, 325);
INSERT INTO tblTimeSheet VALUES (9007, 502, 2, '2021-09-07', 'CRT', 150, 295, 'Directions hearing', -1, NULL, 341);
INSERT INTO tblTimeSheet VALUES (9008, 508, 6, '2021-06-03', 'DRA', 90, 110, 'First draft of will', 0, NULL, 327);
INSERT INTO tblTimeSheet VALUES (9009, 503, 5, '2021-09-09', 'LO', 6, 120, 'Chasing pension valuation', -1, NULL, 341);

INSERT INTO tblDisbursement VALUES (1, 501, '2021-01-14', 'Title Registry', 'Official copies', 6, 'N', NULL, 71);
INSERT INTO tblDisbursement VALUES (2, 502, '2021-03-04', 'County Court', 'Issue fee', 455, 'N', '004411', 72);
INSERT INTO tblDisbursement VALUES (3, 503, '2021-03-19', 'Family Court', 'Petition fee', 593, 'N', '004420', 73);
INSERT INTO tblDisbursement VALUES (4, 507, '2021-04-23', 'Wexcombe Searches', 'Local and drainage searches', 284, 'N', NULL, 74);
INSERT INTO tblDisbursement VALUES (5, 506, '2021-06-11', 'Probate Registry', 'Grant application', 273, 'N', '004468', 76);
INSERT INTO tblDisbursement VALUES (6, 505, '2021-08-16', 'Quillon Surveys', 'Boundary survey', 720, 'Y', '004502', NULL);

INSERT INTO tblReceipt VALUES (1, 71, '2021-05-04', 1026, 'TFR', 'T-2210', -1);
INSERT INTO tblReceipt VALUES (2, 72, '2021-06-10', 1000, 'BAC', 'BRINDLECOTE 019', -1);
INSERT INTO tblReceipt VALUES (3, 72, '2021-07-09', 1225, 'BAC', 'BRINDLECOTE 019B', -1);
INSERT INTO tblReceipt VALUES (4, 73, '2021-07-21', 400, 'CC', 'AUTH 55102', -1);
INSERT INTO tblReceipt VALUES (5, 74, '2021-08-02', 1238, 'TFR', 'T-2291', -1);
INSERT INTO tblReceipt VALUES (6, 73, '2021-09-14', 300, 'CHQ', 'PI 000871', 0);

INSERT INTO tblClientLedger VALUES (1, 501, '2021-04-29', 'CR', 245000, 'Completion monies', 3, -1, 245000);
INSERT INTO tblClientLedger VALUES (2, 501, '2021-05-04', 'DR', 1026, 'Costs to office account', 1, -1, 243974);
INSERT INTO tblClientLedger VALUES (3, 501, '2021-05-04', 'DR', 243974, 'Net proceeds to client', 1, -1, 0);
INSERT INTO tblClientLedger VALUES (4, 507, '2021-07-26', 'CR', 1238, 'On account of costs', 5, -1, 1238);
INSERT INTO tblClientLedger VALUES (5, 507, '2021-08-02', 'DR', 1238, 'Costs to office account', 1, -1, 0);
INSERT INTO tblClientLedger VALUES (6, 506, '2021-09-01', 'CR', 18420.55, 'Building society account closed', 1, 0, 18420.55);

INSERT INTO tblKeyDate VALUES (1, 504, 2, '12/02/2024', 'Three years from accident', 'L', 90, 0);
INSERT INTO tblKeyDate VALUES (2, 502, 2, '07/09/2021', 'Directions hearing', 'H', 7, -1);
INSERT INTO tblKeyDate VALUES (3, 503, 3, '15/10/2021', 'Lodge financial statement', 'F', 14, 0);
INSERT INTO tblKeyDate VALUES (4, 506, 1, '30/09/2021', 'Tax account to be submitted', 'F', 21, 0);
INSERT INTO tblKeyDate VALUES (5, 505, 2, '01/11/2021', 'Three-monthly file check', 'R', 0, 0);
INSERT INTO tblKeyDate VALUES (6, 508, 6, '01/07/2021', 'Has client approved draft?', 'R', 0, -1);

INSERT INTO tblAttendanceNote VALUES (1, 502, 2, '2021-02-04 11:30:00', 'First meeting', 'Four invoices are unpaid. No defects were ever raised.', 'JK');
INSERT INTO tblAttendanceNote VALUES (2, 503, 3, '2021-03-05 15:00:00', 'Disclosure', 'Client will bring twelve months of bank statements.', 'JK');
INSERT INTO tblAttendanceNote VALUES (3, 504, 4, '2021-03-10 09:45:00', 'Witness', 'Mr Hollin saw the loose plank and will give a statement.', NULL);
INSERT INTO tblAttendanceNote VALUES (4, 505, 2, '2021-04-09 14:10:00', 'Site visit', 'Fence is about two metres inside the old hedge line.', 'AMB');
INSERT INTO tblAttendanceNote VALUES (5, 506, 1, '2021-04-06 10:00:00', 'Assets', 'House, two savings accounts and some shares.', 'AMB');
INSERT INTO tblAttendanceNote VALUES (6, 507, 5, '2021-07-19 16:20:00', 'Exchange', 'Client gave authority to exchange by telephone.', NULL);

INSERT INTO tblDeedsStore VALUES (1, 101, 'Deeds', 'Old title deeds, Tanpit Lane', 'A3', '1998-06-12', '2021-01-13');
INSERT INTO tblDeedsStore VALUES (2, 101, 'Will', 'Original will dated 2004', 'C1', '2004-09-20', NULL);
INSERT INTO tblDeedsStore VALUES (3, 106, 'Will', 'Original will of Enid Malpass', 'C4', '2011-02-08', '2021-04-06');
INSERT INTO tblDeedsStore VALUES (4, 105, 'Deeds', 'Conveyance of Long Meadow', 'A7', '1987-11-30', NULL);
INSERT INTO tblDeedsStore VALUES (5, 102, 'Lease', 'Counterpart lease, Mill Yard', 'B2', '2015-03-25', NULL);
INSERT INTO tblDeedsStore VALUES (6, 106, 'Power', 'Power of attorney', 'C4', '2018-07-17', NULL);

INSERT INTO tblContacts VALUES (1, 'Inkwell Office Supplies', 'Stationery', '01632 960801', 'PEN-22', NULL);
INSERT INTO tblContacts VALUES (2, 'Brightpane', 'Window cleaning', '01632 960802', NULL, '01/04/2022');
INSERT INTO tblContacts VALUES (3, 'Copyrite Services', 'Photocopier lease', '01632 960803', 'C77104', '15/01/2023');
INSERT INTO tblContacts VALUES (4, 'Springhead Coolers', 'Water cooler', '01632 960804', '5512', '01/09/2022');
INSERT INTO tblContacts VALUES (5, 'Wexcombe Alarms', 'Burglar alarm', '01632 960805', 'WA-310', '30/06/2022');
INSERT INTO tblContacts VALUES (6, 'Shredwise', 'Shredding', '01632 960806', 'SH0981', '01/12/2021');
