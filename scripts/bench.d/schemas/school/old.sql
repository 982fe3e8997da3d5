-- Invented: SCHADM, a secondary school's administration system with heavily abbreviated names.

CREATE TABLE pup_mst (
  adm_no integer NOT NULL PRIMARY KEY,
  snm varchar(30) not null,
  fnm varchar(30),
  knwn_as varchar(20),
  dob char(10),
  gndr char(1),
  reg_grp char(4),
  adm_dt char(10),
  lv_dt char(10),
  fsm_flg char(1),
  sts_cd char(1),
  lckr_no varchar(5),
  FOREIGN KEY (reg_grp) REFERENCES frm_grp (grp_cd)
);
INSERT INTO pup_mst VALUES
  (4101, 'Abernay', 'Katherine', 'Kit', '2010-10-04', 'F', '7A', '2022-09-05', NULL, 'N', 'C', 'L014'),
  (4102, 'Dacosta', 'Mateus', NULL, '2011-03-19', 'M', '7B', '2022-09-05', NULL, 'Y', 'C', 'L027'),
  (3987, 'Pellow', 'Isolde', 'Izzy', '2009-12-22', 'F', '8A', '2021-09-06', NULL, 'N', 'C', 'L102'),
  (3990, 'Nwosu', 'Benedict', 'Ben', '2010-06-30', 'M', '8B', '2021-09-06', NULL, 'Y', 'C', 'L118'),
  (3811, 'Harkaway', 'Zainab', NULL, '2008-11-11', 'F', '9A', '2020-09-07', '2023-02-10', 'N', 'L', NULL),
  (3815, 'Tennick', 'Oscar', NULL, '2009-05-02', 'M', '9B', '2020-09-07', NULL, 'N', 'C', 'L203'),
  (4200, 'Dacosta', 'Luana', NULL, '2012-01-27', 'F', NULL, NULL, NULL, 'Y', 'P', NULL);

CREATE TABLE pup_cntct (
  cntct_id integer NOT NULL PRIMARY KEY,
  adm_no integer,
  cntct_nm varchar(60),
  rel_cd char(3),
  tel_dy varchar(16),
  tel_mob varchar(16),
  eml varchar(60),
  addr_ln varchar(80),
  prnt_rsp char(1),
  pri_ord integer,
  FOREIGN KEY (adm_no) REFERENCES pup_mst (adm_no)
);
INSERT INTO pup_cntct VALUES
  (1, 4101, 'Helena Abernay', 'MTH', '01632 960501', '07700 900501', 'h.abernay@example.org', '6 Pound Lane, Wexcombe', 'Y', 1),
  (2, 4101, 'Ralph Stannard', 'GPT', '01632 960502', NULL, NULL, '2 Church Green, Wexcombe', 'N', 2),
  (3, 4102, 'Rui Dacosta', 'FTH', NULL, '07700 900503', 'rui.d@example.com', '19 Alder Court, Wexcombe', 'Y', 1),
  (4, 3987, 'Morwen Pellow', 'MTH', '01632 960504', '07700 900504', 'mpellow@example.org', 'Brook House, Nether Wex', 'Y', 1),
  (5, 3990, 'Judith Crale', 'FOS', NULL, '07700 900505', 'jcrale@example.org', '73 Station Road, Wexcombe', 'N', 1),
  (6, 3811, 'Idris Harkaway', 'FTH', '01632 960506', '07700 900506', 'idris.h@example.com', '11 Sallow Way, Wexcombe', 'Y', 1),
  (7, 3815, 'Greta Tennick', 'MTH', NULL, '07700 900507', 'greta.t@example.org', '8 Barley Mow, Nether Wex', 'Y', 1);

CREATE TABLE stf_mst (
  stf_cd char(3) NOT NULL PRIMARY KEY,
  ttl varchar(5),
  fnm varchar(30),
  snm varchar(30),
  eml varchar(60),
  pst_typ char(2),
  strt_dt char(10),
  pay_pt varchar(4)
);
INSERT INTO stf_mst VALUES
  ('EBR', 'Mrs', 'Elspeth', 'Brayford', 'ebrayford@example.org', 'HD', '2009-09-01', 'U3'),
  ('TOK', 'Mr', 'Tunde', 'Okell', 'tokell@example.org', 'TC', '2016-09-01', 'M6'),
  ('MLI', 'Ms', 'Mei', 'Lightfoot', 'mlightfoot@example.org', 'TC', '2019-01-07', 'M4'),
  ('JVA', 'Dr', 'Jonas', 'Varley', 'jvarley@example.org', 'HD', '2012-09-03', 'U2'),
  ('CSH', 'Miss', 'Carys', 'Shand', 'cshand@example.org', 'TA', '2021-04-19', 'S2'),
  ('PRU', 'Mr', 'Piers', 'Rudge', 'prudge@example.org', 'AD', '2014-06-02', 'S5'),
  ('AFE', 'Ms', 'Amara', 'Fell', 'afell@example.org', 'TC', '2020-09-01', 'M3');

CREATE TABLE frm_grp (
  grp_cd char(4) NOT NULL PRIMARY KEY,
  yr_grp integer,
  tut_cd char(3),
  rm_no varchar(5)
);
INSERT INTO frm_grp VALUES
  ('7A', 7, 'TOK', 'G01'),
  ('7B', 7, 'MLI', 'G02'),
  ('8A', 8, 'AFE', 'G07'),
  ('8B', 8, 'EBR', 'F11'),
  ('9A', 9, 'JVA', 'S03'),
  ('9B', 9, 'CSH', 'F14');

CREATE TABLE subj_lkp (
  subj_cd char(2) NOT NULL PRIMARY KEY,
  subj_dsc varchar(30),
  core_flg char(1),
  prt_seq integer
);
INSERT INTO subj_lkp VALUES
  ('EN', 'English', 'Y', 1),
  ('MA', 'Mathematics', 'Y', 2),
  ('SC', 'Science', 'Y', 3),
  ('FR', 'French', 'N', 5),
  ('MU', 'Music', 'N', 8);

CREATE TABLE tch_set (
  set_id integer NOT NULL PRIMARY KEY,
  set_nm varchar(10),
  subj_cd char(2),
  tchr char(3),
  ac_yr char(7),
  rm_no varchar(5),
  max_pup integer,
  tt_blk char(1),
  FOREIGN KEY (subj_cd) REFERENCES subj_lkp (subj_cd)
);
INSERT INTO tch_set VALUES
  (11, '7/En1', 'EN', 'EBR', '2022/23', 'F11', 30, 'A'),
  (12, '7/Ma1', 'MA', 'TOK', '2022/23', 'G01', 30, 'B'),
  (13, '8/Sc2', 'SC', 'JVA', '2022/23', 'S03', 26, 'C'),
  (14, '8/Fr1', 'FR', 'MLI', '2022/23', 'G02', 28, 'D'),
  (15, '9/Mu1', 'MU', 'AFE', '2022/23', 'G07', 20, 'D'),
  (16, '9/Ma2', 'MA', 'TOK', '2022/23', 'G01', 30, 'B');

CREATE TABLE set_mbr (
  set_id integer,
  adm_no integer,
  frm_dt char(10),
  to_dt char(10),
  PRIMARY KEY (set_id, adm_no),
  FOREIGN KEY (set_id) REFERENCES tch_set (set_id),
  FOREIGN KEY (adm_no) REFERENCES pup_mst (adm_no)
);
INSERT INTO set_mbr VALUES
  (11, 4101, '2022-09-05', NULL),
  (12, 4101, '2022-09-05', NULL),
  (12, 4102, '2022-09-19', NULL),
  (13, 3987, '2022-09-05', NULL),
  (14, 3990, '2022-09-05', NULL),
  (15, 3811, '2022-09-05', '2023-02-10'),
  (16, 3815, '2022-09-05', NULL);

CREATE TABLE att_rec (
  att_id integer NOT NULL PRIMARY KEY,
  adm_no integer,
  att_dt char(10),
  sess char(1),
  mrk_cd char(1),
  mins_lt integer,
  cmnt varchar(80),
  ent_by char(3),
  omr_btch integer
);
INSERT INTO att_rec VALUES
  (1, 4101, '2023-01-16', 'A', 'P', NULL, NULL, 'TOK', 880),
  (2, 4101, '2023-01-16', 'P', 'M', NULL, 'Dentist', 'PRU', 881),
  (3, 4102, '2023-01-16', 'A', 'L', 12, 'Bus delayed', 'MLI', 880),
  (4, 3987, '2023-01-17', 'A', 'I', NULL, 'Mother rang, fever', 'PRU', 882),
  (5, 3990, '2023-01-17', 'P', 'P', NULL, NULL, 'EBR', 883),
  (6, 3811, '2023-01-18', 'A', 'O', NULL, 'No reply from home', 'JVA', 884),
  (7, 3815, '2023-01-18', 'A', 'L', 5, NULL, 'CSH', 884);

CREATE TABLE att_cd_lkp (
  mrk_cd char(1) NOT NULL PRIMARY KEY,
  mrk_dsc varchar(30),
  stat_mng char(2),
  omr_pos integer
);
INSERT INTO att_cd_lkp VALUES
  ('P', 'Present', 'PR', 1),
  ('L', 'Late before register closed', 'PR', 2),
  ('I', 'Ill', 'AA', 3),
  ('M', 'Medical or dental', 'AA', 4),
  ('O', 'Absent, not authorised', 'UA', 5);

CREATE TABLE asmt_rslt (
  rslt_id integer NOT NULL PRIMARY KEY,
  adm_no integer,
  set_id integer,
  trm_no integer,
  pct_mk real,
  att_grd char(2),
  eff_grd integer,
  tchr_cmt text,
  upd_ts char(19),
  FOREIGN KEY (adm_no) REFERENCES pup_mst (adm_no),
  FOREIGN KEY (set_id) REFERENCES tch_set (set_id)
);
INSERT INTO asmt_rslt VALUES
  (1, 4101, 11, 1, 78, 'A', 5, 'Reads widely and writes with care.', '2022-12-09 15:41:07'),
  (2, 4101, 12, 1, 61, 'B', 4, 'Should show her working.', '2022-12-08 17:02:55'),
  (3, 4102, 12, 2, 54, 'C', 4, 'Growing in confidence.', '2023-03-24 08:12:30'),
  (4, 3987, 13, 2, 83, 'A', 5, 'Excellent practical work.', '2023-03-23 16:20:11'),
  (5, 3990, 14, 3, 47, 'D', 2, 'Needs to learn vocabulary.', '2023-07-07 12:45:00'),
  (6, 3815, 16, 3, 69, 'B', 3, 'A steady year.', '2023-07-06 18:30:42');

CREATE TABLE stf_abs (
  abs_id integer NOT NULL PRIMARY KEY,
  stf_cd char(3),
  abs_dt char(10),
  rsn_cd char(3),
  cvr_by char(3),
  cmnt varchar(80),
  FOREIGN KEY (stf_cd) REFERENCES stf_mst (stf_cd)
);
INSERT INTO stf_abs VALUES
  (1, 'TOK', '2022-10-11', 'SCK', 'AFE', NULL),
  (2, 'EBR', '2022-11-03', 'TRN', 'MLI', 'Exam board course'),
  (3, 'MLI', '2022-11-28', 'SCK', 'CSH', NULL),
  (4, 'JVA', '2023-01-20', 'TRP', 'TOK', 'Museum visit'),
  (5, 'AFE', '2023-02-02', 'PER', 'EBR', 'Moving house'),
  (6, 'PRU', '2023-03-14', 'SCK', NULL, 'No cover needed');
