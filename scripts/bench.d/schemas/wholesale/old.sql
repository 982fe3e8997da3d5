-- Invented: TRADEPAK, a FoxPro order and stock system of a catering supplies wholesaler.

CREATE TABLE ARCUST (
  CUSTNO CHAR(6) NOT NULL PRIMARY KEY,
  COMPANY CHAR(40),
  CONTACT CHAR(30),
  PHONE CHAR(16),
  FAXNO CHAR(16),
  EMAIL CHAR(50),
  TERMS CHAR(3),
  CRLIMIT NUMERIC(10,2),
  ONSTOP CHAR(1),
  SLSMAN CHAR(2),
  YTDSALES NUMERIC(10,2)
);
INSERT INTO ARCUST VALUES
  ('BLU001', 'Blue Heron Cafe', 'Nadia Corbel', '555-0101', '555-0102', 'nadia@example.com', 'N30', 2500, 'F', '01', 8120.4),
  ('COP001', 'Copper Pot Diner', 'Walt Ferriday', '555-0111', NULL, 'walt@example.org', 'COD', 0, 'F', '02', 1904.15),
  ('GRA002', 'Grand Larkin Hotel', 'Simone Adeyo', '555-0121', '555-0122', 'purchasing@example.com', 'N60', 15000, 'F', '01', 40377),
  ('MIL001', 'Millrace Bakery', 'Henrik Sole', '555-0131', NULL, NULL, 'N30', 3000, 'T', '03', 5266.8),
  ('OAK003', 'Oakhollow Camp', 'Dolores Finch', '555-0141', '555-0142', 'dfinch@example.org', 'PRE', 0, 'F', '04', 960),
  ('TWO001', 'Two Spoons Catering', 'Arjun Pell', '555-0151', NULL, 'arjun@example.com', 'N30', 5000, 'F', '02', 12448.9);

CREATE TABLE SHIPTO (
  SHIPID INTEGER NOT NULL PRIMARY KEY,
  CUSTNO CHAR(6),
  SHIPNAME CHAR(30),
  ADDR1 CHAR(40),
  CITY CHAR(25),
  ST CHAR(2),
  ZIP CHAR(10),
  DELINSTR CHAR(60),
  DFLT CHAR(1)
);
INSERT INTO SHIPTO VALUES
  (1, 'BLU001', 'Cafe', '210 Wharf Street', 'Larkin Falls', 'OH', '43901', 'Before 10am', 'T'),
  (2, 'COP001', 'Diner', '48 Route Nine', 'Ambry', 'OH', '43922', NULL, 'T'),
  (3, 'GRA002', 'Main kitchen', '1 Grand Parade', 'Larkin Falls', 'OH', '43902', 'Use loading dock B', 'T'),
  (4, 'GRA002', 'Lake pavilion', '77 Shore Drive', 'Larkin Falls', 'OH', '43905', 'Call ahead', 'F'),
  (5, 'MIL001', 'Bakehouse', '5 Millrace Alley', 'Tessel', 'PA', '16101', 'Side door', 'T'),
  (6, 'OAK003', 'Mess hall', '900 Hollow Road', 'Tessel', 'PA', '16104', 'Gravel track, small truck only', 'T'),
  (7, 'TWO001', 'Prep unit', '33 Depot Avenue', 'Ambry', 'OH', '43920', NULL, 'T');

CREATE TABLE TERMCODE (
  TERMS CHAR(3) NOT NULL PRIMARY KEY,
  DESCRIP CHAR(25),
  NETDAYS INTEGER,
  STMTMSG CHAR(40)
);
INSERT INTO TERMCODE VALUES
  ('COD', 'C.O.D.', 0, 'Pay driver'),
  ('N30', '30 days net', 30, 'Due in 30 days'),
  ('N60', '60 days net', 60, 'Due in 60 days'),
  ('PRE', 'Prepaid', 0, NULL);

CREATE TABLE SALESREP (
  REPCODE CHAR(2) NOT NULL PRIMARY KEY,
  REPNAME CHAR(30),
  EMAIL CHAR(50),
  TERR CHAR(12),
  COMMPCT NUMERIC(4,1),
  INACTIVE CHAR(1)
);
INSERT INTO SALESREP VALUES
  ('01', 'Marcy Oldacre', 'marcy@example.com', 'Lakeside', 3, 'F'),
  ('02', 'Teo Brannock', 'teo@example.com', 'Valley', 2.5, 'F'),
  ('03', 'Lucinda Wray', 'lucinda@example.com', 'East', 2.5, 'F'),
  ('04', 'Gus Halloway', 'gus@example.com', 'East', 2, 'T'),
  ('05', 'Imani Rusk', 'imani@example.com', 'North', 3, 'F'),
  ('06', 'Felix Dunmore', 'felix@example.com', 'South', 2, 'T');

CREATE TABLE APVEND (
  VENDNO CHAR(5) NOT NULL PRIMARY KEY,
  COMPANY CHAR(40),
  CONTACT CHAR(30),
  PHONE CHAR(16),
  OURACCT CHAR(12),
  LEADDAYS INTEGER,
  LASTCHK CHAR(8)
);
INSERT INTO APVEND VALUES
  ('V0010', 'Pinemark Paper', 'Ada Renshaw', '555-0161', 'C-88213', 7, '10442'),
  ('V0020', 'Sunfold Oils', 'Bruno Keel', '555-0162', '40017', 14, '10431'),
  ('V0030', 'Tessel Milling', 'Cora Vane', '555-0163', 'TP-09', 5, '10450'),
  ('V0040', 'Clearwell Chemical', 'Dmitri Ash', '555-0164', '771204', 10, '10398'),
  ('V0050', 'Redgate Cannery', 'Elsa Munro', '555-0165', 'W3310', 21, '10447'),
  ('V0060', 'Harrow Packaging', 'Farid Lowe', '555-0166', NULL, 12, NULL);

CREATE TABLE PRODGRP (
  GRPCODE CHAR(3) NOT NULL PRIMARY KEY,
  DESCRIP CHAR(25),
  GLSALES CHAR(6),
  GLCOST CHAR(6)
);
INSERT INTO PRODGRP VALUES
  ('DRY', 'Dry goods', '4010', '5010'),
  ('CAN', 'Canned and bottled', '4020', '5020'),
  ('DSP', 'Disposables', '4030', '5030'),
  ('JAN', 'Cleaning supplies', '4040', '5040');

CREATE TABLE INVMAST (
  ITEMNO CHAR(10) NOT NULL PRIMARY KEY,
  DESCRIP CHAR(40),
  GRPCODE CHAR(3),
  PRIMVEND CHAR(5),
  UOM CHAR(2),
  UPC CHAR(12),
  AVGCOST NUMERIC(9,2),
  PRICE1 NUMERIC(9,2),
  ONHAND INTEGER,
  REORDPT INTEGER,
  TAXABLE CHAR(1),
  LASTCOUNT CHAR(8)
);
INSERT INTO INVMAST VALUES
  ('FLR-050', 'Bread flour 50 lb', 'DRY', 'V0030', 'BG', '400000100011', 14.2, 21.5, 180, 60, 'N', '12/30/22'),
  ('OIL-035', 'Frying oil 35 lb', 'CAN', 'V0020', 'DR', '400000100028', 27.9, 39.95, 64, 30, 'N', '12/30/22'),
  ('TOM-610', 'Crushed tomatoes 6 x No. 10', 'CAN', 'V0050', 'CS', '400000100035', 19.1, 28.75, 92, 40, 'N', '12/29/22'),
  ('NAP-3000', 'Dinner napkins, 3000', 'DSP', 'V0010', 'CS', '400000100042', 31, 46, 35, 20, 'Y', '12/29/22'),
  ('CUP-12', 'Hot cups 12 oz, 1000', 'DSP', 'V0060', 'CS', '400000100059', 42.5, 64, 12, 25, 'Y', '12/29/22'),
  ('DEG-001', 'Degreaser 1 gal', 'JAN', 'V0040', 'EA', NULL, 6.8, 11.4, 77, 24, 'Y', '06/30/22');

CREATE TABLE SOHEAD (
  SONO INTEGER NOT NULL PRIMARY KEY,
  CUSTNO CHAR(6),
  SHIPID INTEGER,
  ORDDATE CHAR(8),
  REQDATE CHAR(8),
  PONUM CHAR(15),
  SOSTAT CHAR(1),
  SHIPVIA CHAR(3),
  FREIGHT NUMERIC(8,2),
  SLSMAN CHAR(2),
  PICKPRTD CHAR(1)
);
INSERT INTO SOHEAD VALUES
  (50211, 'BLU001', 1, '03/01/23', '03/03/23', NULL, 'I', 'TRK', 0, '01', 'T'),
  (50212, 'GRA002', 3, '03/01/23', '03/06/23', 'GL-77120', 'S', 'TRK', 0, '01', 'T'),
  (50213, 'MIL001', 5, '03/02/23', '03/07/23', 'HENRIK', 'X', 'LTL', 45, '03', 'F'),
  (50214, 'COP001', 2, '03/06/23', '03/06/23', NULL, 'I', 'CPU', 0, '02', 'T'),
  (50215, 'TWO001', 7, '03/07/23', '03/10/23', '2S-0419', 'B', 'TRK', 12.5, '02', 'T'),
  (50216, 'GRA002', 4, '03/08/23', '03/15/23', 'GL-77188', 'O', 'LTL', 38, '05', 'F');

CREATE TABLE SODETL (
  SONO INTEGER,
  LINENO INTEGER,
  ITEMNO CHAR(10),
  QTYORD INTEGER,
  QTYSHP INTEGER,
  PRICE NUMERIC(9,2),
  DISC NUMERIC(4,1),
  EXTPRICE NUMERIC(10,2),
  PRIMARY KEY (SONO, LINENO)
);
INSERT INTO SODETL VALUES
  (50211, 1, 'CUP-12', 2, 2, 64, 0, 128),
  (50211, 2, 'DEG-001', 4, 4, 11.4, 0, 45.6),
  (50212, 1, 'NAP-3000', 10, 10, 46, 10, 414),
  (50212, 2, 'OIL-035', 6, 6, 39.95, 0, 239.7),
  (50213, 1, 'FLR-050', 40, 0, 21.5, 5, 817),
  (50214, 1, 'TOM-610', 3, 3, 28.75, 0, 86.25),
  (50215, 1, 'CUP-12', 20, 8, 64, 5, 1216),
  (50216, 1, 'NAP-3000', 5, 0, 46, 10, 207);

CREATE TABLE CASHRCPT (
  RCPTNO INTEGER NOT NULL PRIMARY KEY,
  CUSTNO CHAR(6),
  APPLYTO INTEGER,
  DTEPAID CHAR(8),
  PAIDAMT NUMERIC(10,2),
  PAYTYPE CHAR(1),
  REFNO CHAR(12),
  GLPOSTED CHAR(1)
);
INSERT INTO CASHRCPT VALUES
  (9001, 'COP001', 50214, '03/06/23', 86.25, 'C', NULL, 'T'),
  (9002, 'BLU001', 50211, '03/20/23', 100, 'K', '2217', 'T'),
  (9003, 'BLU001', 50211, '03/29/23', 73.6, 'V', 'AUTH 55102', 'T'),
  (9004, 'GRA002', 50212, '04/28/23', 653.7, 'W', 'ACH 880341', 'F'),
  (9005, 'OAK003', NULL, '04/30/23', 500, 'K', '1093', 'F'),
  (9006, 'TWO001', 50215, '05/02/23', 486.4, 'W', 'ACH 881907', 'F');

CREATE TABLE POHEAD (
  PONUM INTEGER NOT NULL PRIMARY KEY,
  VENDNO CHAR(5),
  ORDDATE CHAR(8),
  REQDATE CHAR(8),
  POSTAT CHAR(1),
  POTOTAL NUMERIC(10,2)
);
INSERT INTO POHEAD VALUES
  (8101, 'V0030', '02/06/23', '02/13/23', 'R', 2840),
  (8102, 'V0020', '02/08/23', '02/22/23', 'R', 1674),
  (8103, 'V0060', '02/27/23', '03/13/23', 'O', 2125),
  (8104, 'V0010', '03/01/23', '03/08/23', 'R', 930),
  (8105, 'V0050', '03/03/23', '03/24/23', 'O', 1528),
  (8106, 'V0040', '03/06/23', '03/16/23', 'X', 326.4);
