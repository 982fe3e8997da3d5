-- Invented: RentRoll 4, a letting agent's back-office system whose columns carry a prefix for each table.

CREATE TABLE landlord (
  ll_ref varchar(6) NOT NULL PRIMARY KEY,
  ll_name varchar(60) not null,
  ll_addr varchar(80),
  ll_pcode varchar(9),
  ll_tel varchar(16),
  ll_email varchar(60),
  ll_sortcode varchar(8),
  ll_acno varchar(8),
  ll_overseas char(1),
  ll_stmt_run integer
);
INSERT INTO landlord VALUES
  ('ASH01', 'Marguerite Ashdown', '9 Bellfield Road, Corley Vale', 'CV91 2AB', '01632 960211', 'm.ashdown@example.org', '00-11-22', '00041872', 'N', 1),
  ('BRI01', 'Brindle Homes Ltd', 'Unit 3, Tanyard Court, Eskmouth', 'EK4 7TT', '01632 960212', 'accounts@example.com', '00-14-09', '00093310', 'N', 2),
  ('DUV01', 'Anton Duvall', '14 Rue des Saules, Valmerin', NULL, '07700 900213', 'aduvall@example.org', '00-20-31', '00077154', 'Y', 1),
  ('KAP01', 'Leela Kapadia', '51 Mount Rise, Eskmouth', 'EK2 1NP', '07700 900214', NULL, '00-11-22', '00012098', 'N', 1),
  ('ORM01', 'Fergus Ormerod', 'Larch Farm, Dunholt', 'EK9 6GG', '01632 960215', 'fergus.o@example.org', '00-35-70', '00065543', 'N', 2),
  ('YEO01', 'Winifred Yeo', 'PO Box 77, Port Selwin', NULL, '07700 900216', 'wyeo@example.com', '00-42-18', '00028761', 'Y', 2);

CREATE TABLE property (
  pr_no integer NOT NULL PRIMARY KEY,
  pr_llref varchar(6),
  pr_addr1 varchar(40),
  pr_addr2 varchar(40),
  pr_town varchar(30),
  pr_pcode varchar(9),
  pr_type char(2),
  pr_beds integer,
  pr_furn char(1),
  pr_askrent decimal(8,2),
  pr_neg char(3),
  pr_keyhook varchar(4)
);
INSERT INTO property VALUES
  (2001, 'ASH01', 'Flat 2', '18 Harbour Street', 'Eskmouth', 'EK1 3DF', 'FL', 2, 'F', 825, 'JMT', 'A14'),
  (2002, 'BRI01', '7 Cooper Terrace', NULL, 'Eskmouth', 'EK3 5LW', 'TH', 3, 'U', 950, 'RKO', 'A22'),
  (2003, 'BRI01', '9 Cooper Terrace', NULL, 'Eskmouth', 'EK3 5LW', 'TH', 2, 'U', 875, 'RKO', 'A23'),
  (2004, 'DUV01', 'Studio 5', 'Maltings House', 'Eskmouth', 'EK1 8BB', 'ST', 0, 'F', 560, 'JMT', 'B02'),
  (2005, 'KAP01', '40 Fieldfare Drive', 'Northside', 'Dunholt', 'EK8 2ZR', 'SD', 3, 'P', 1100, 'ABW', 'B09'),
  (2006, 'ORM01', 'Larch Cottage', 'Mill Lane', 'Dunholt', 'EK9 6GH', 'DH', 4, 'U', 1450, 'ABW', 'C01'),
  (2007, 'YEO01', 'Flat 11', 'Pilot Quay', 'Eskmouth', 'EK1 1QA', 'FL', 1, 'P', 695, 'SEL', 'C07');

CREATE TABLE proptype (
  pt_code char(2) NOT NULL PRIMARY KEY,
  pt_desc varchar(30),
  pt_abbr varchar(8),
  pt_seq integer
);
INSERT INTO proptype VALUES
  ('FL', 'Flat', 'Flat', 1),
  ('ST', 'Studio', 'Stu', 2),
  ('TH', 'Terraced house', 'Terr', 3),
  ('SD', 'Semi-detached house', 'Semi', 4),
  ('DH', 'Detached house', 'Det', 5);

CREATE TABLE negotiator (
  ng_init char(3) NOT NULL PRIMARY KEY,
  ng_fname varchar(20),
  ng_sname varchar(30),
  ng_email varchar(60),
  ng_level char(1),
  ng_left varchar(8),
  ng_comm decimal(4,2)
);
INSERT INTO negotiator VALUES
  ('JMT', 'Joanna', 'Trelawn', 'joanna@example.com', 'M', NULL, 2.5),
  ('RKO', 'Ravi', 'Kolb', 'ravi@example.com', 'N', NULL, 5),
  ('ABW', 'Abel', 'Whitlock', 'abel@example.com', 'N', NULL, 5),
  ('SEL', 'Sunniva', 'Elms', 'sunniva@example.com', 'N', NULL, 4),
  ('PDG', 'Petra', 'Gault', 'petra@example.com', 'A', NULL, 0),
  ('HCF', 'Hugo', 'Fenn', 'hugo@example.com', 'N', '20210630', 5);

CREATE TABLE tenant (
  tn_no integer NOT NULL PRIMARY KEY,
  tn_title varchar(6),
  tn_fname varchar(20),
  tn_sname varchar(30),
  tn_dob varchar(8),
  tn_mob varchar(16),
  tn_email varchar(60),
  tn_employer varchar(40),
  tn_nok varchar(60),
  tn_refchk char(1)
);
INSERT INTO tenant VALUES
  (301, 'Ms', 'Ingrid', 'Salako', '19900412', '07700 900301', 'ingrid.s@example.org', 'Eskmouth Ferries', 'Bola Salako (mother)', 'P'),
  (302, 'Mr', 'Tobias', 'Merriden', '19851130', '07700 900302', 'tmerriden@example.com', 'Dunholt Joinery', 'Ann Merriden (sister)', 'P'),
  (303, 'Mrs', 'Chiara', 'Voss', '19780219', '07700 900303', 'cvoss@example.org', 'Self-employed', NULL, 'P'),
  (304, 'Mr', 'Kwame', 'Illingby', '20010708', '07700 900304', 'kwame.i@example.org', NULL, 'Efua Illingby (aunt)', 'F'),
  (305, 'Dr', 'Rosalind', 'Achterberg', '19820925', '07700 900305', 'ros.a@example.com', 'Esk Valley Clinic', 'Piet Achterberg (father)', 'P'),
  (306, 'Mr', 'Niall', 'Strand', '19960103', '07700 900306', 'nstrand@example.org', 'Quayside Print', NULL, 'W');

CREATE TABLE agreement (
  ag_no integer NOT NULL PRIMARY KEY,
  ag_prop integer,
  ag_ten integer,
  ag_from varchar(8),
  ag_to varchar(8),
  ag_rent decimal(8,2),
  ag_freq char(1),
  ag_bond decimal(8,2),
  ag_bondref varchar(14),
  ag_stat char(1),
  ag_docpath varchar(40)
);
INSERT INTO agreement VALUES
  (7001, 2001, 301, '20220301', '20240229', 800, 'M', 920, 'DP-5510293', 'C', 'LET/7001.DOC'),
  (7002, 2002, 302, '20210615', '20230614', 900, 'M', 1035, 'DP-4482017', 'N', 'LET/7002.DOC'),
  (7003, 2005, 303, '20190901', '20210831', 1000, 'M', 1150, 'DP-3301876', 'E', 'LET/7003.DOC'),
  (7004, 2004, 304, '20221001', '20230930', 125, 'W', 625, 'DP-5729944', 'C', NULL),
  (7005, 2006, 305, '20220110', '20250109', 4200, 'Q', 1600, 'DP-5400781', 'C', 'LET/7005.DOC'),
  (7006, 2007, 306, '20230601', '20240531', 695, 'M', 800, NULL, 'P', NULL),
  (7007, 2003, 303, '20210901', '20230831', 850, 'M', 980, 'DP-4690312', 'C', 'LET/7007.DOC');

CREATE TABLE receipt (
  rc_no integer NOT NULL PRIMARY KEY,
  rc_agno integer,
  rc_date varchar(8),
  rc_amt decimal(8,2),
  rc_how char(2),
  rc_narr varchar(40),
  rc_bounced char(1),
  rc_oper char(3),
  rc_period integer
);
INSERT INTO receipt VALUES
  (1, 7001, '20230301', 800, 'SO', 'March rent', 'N', 'PDG', 202303),
  (2, 7001, '20230403', 800, 'SO', 'April rent', 'N', 'PDG', 202304),
  (3, 7002, '20230315', 900, 'CQ', 'Returned by bank', 'Y', 'PDG', 202303),
  (4, 7002, '20230324', 900, 'DC', 'Replaces cheque', 'N', 'RKO', 202303),
  (5, 7004, '20230306', 125, 'CA', 'Week 23', 'N', 'JMT', 202303),
  (6, 7005, '20230410', 4200, 'SO', 'Second quarter', 'N', 'PDG', 202304),
  (7, 7007, '20230401', 850, 'SO', NULL, 'N', 'PDG', 202304);

CREATE TABLE tradesman (
  tm_code varchar(5) NOT NULL PRIMARY KEY,
  tm_firm varchar(40),
  tm_contact varchar(40),
  tm_trade char(4),
  tm_tel varchar(16),
  tm_insexp varchar(8),
  tm_ytd decimal(9,2)
);
INSERT INTO tradesman VALUES
  ('T001', 'Drakewell Plumbing', 'Owen Drakewell', 'PLMB', '01632 960401', '20240131', 2310.5),
  ('T002', 'Brightarc Electrical', 'Mina Castellan', 'ELEC', '01632 960402', '20231015', 1188),
  ('T003', 'Esk Slate and Tile', 'Joss Harbin', 'ROOF', '01632 960403', '20230930', 640),
  ('T004', 'Latchkey Services', 'Una Prewitt', 'LOCK', '07700 900404', '20240301', 255),
  ('T005', 'Tolliver and Daughter', 'Bea Tolliver', 'DECR', '07700 900405', NULL, 1975),
  ('T006', 'Quickflow', 'Ismail Garrow', 'PLMB', '07700 900406', '20231201', 0);

CREATE TABLE repair (
  rp_no integer NOT NULL PRIMARY KEY,
  rp_prop integer,
  rp_repby integer,
  rp_logged varchar(8),
  rp_fault varchar(120),
  rp_urg integer,
  rp_given_to varchar(5),
  rp_quote decimal(8,2),
  rp_cost decimal(8,2),
  rp_done varchar(8)
);
INSERT INTO repair VALUES
  (1, 2001, 301, '20230109', 'Water coming through kitchen ceiling', 1, 'T001', 150, 212.5, '20230109'),
  (2, 2002, 302, '20230123', 'Landing light trips the fuse', 2, 'T002', 80, 80, '20230126'),
  (3, 2006, 305, '20230214', 'Slipped slates above porch', 3, 'T003', 600, 640, '20230309'),
  (4, 2004, 304, '20230302', 'Front door will not lock', 1, 'T004', NULL, 85, '20230302'),
  (5, 2007, NULL, '20230411', 'Repaint before new let', 3, 'T005', 900, NULL, NULL),
  (6, 2003, 303, '20230418', 'Bath tap dripping', 3, NULL, NULL, NULL, NULL);

CREATE TABLE appraisal (
  ap_no integer NOT NULL PRIMARY KEY,
  ap_addr varchar(60),
  ap_date varchar(8),
  ap_neg char(3),
  ap_estrent decimal(8,2),
  ap_notes varchar(80)
);
INSERT INTO appraisal VALUES
  (1, '3 Sloe Walk, Dunholt', '20220905', 'ABW', 975, 'Owner may sell instead'),
  (2, 'Flat 6, Pilot Quay', '20221012', 'SEL', 710, 'Went to another agent'),
  (3, '22 Ropery Road, Eskmouth', '20221130', 'RKO', 860, 'Needs rewiring first'),
  (4, 'The Granary, Dunholt', '20230117', 'JMT', 1600, 'Call back in summer'),
  (5, '5 Chandler Mews, Eskmouth', '20230221', 'RKO', 790, NULL),
  (6, '61 Mount Rise, Eskmouth', '20210328', 'HCF', 1050, 'Fee thought too high');
