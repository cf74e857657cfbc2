BEGIN TRANSACTION;
CREATE TABLE run_owners (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (run, owner)
    );
INSERT INTO "run_owners" VALUES('e49e977bd6','ann');
INSERT INTO "run_owners" VALUES('ad2e4b5879','ann');
INSERT INTO "run_owners" VALUES('b68b43b1fb','bob');
INSERT INTO "run_owners" VALUES('e49e977bd6','cy');
CREATE TABLE run_trials (
        run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        trial TEXT NOT NULL,
        PRIMARY KEY (run, trial)
    );
CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        spec TEXT NOT NULL,
        status TEXT NOT NULL,
        created REAL NOT NULL,
        queued REAL NOT NULL,
        seconds REAL NOT NULL DEFAULT 0,
        report TEXT,
        error TEXT NOT NULL DEFAULT ''
    , round INTEGER NOT NULL DEFAULT 0, estimate REAL NOT NULL DEFAULT 0, engine INTEGER NOT NULL DEFAULT 2);
INSERT INTO "runs" VALUES('e49e977bd6','Rotated MNIST, all training domains','{"version":1,"data":"rotated-mnist","hold_out":null,"methods":[],"rule":"guarded","candidates":[{"version":1,"steps":[{"name":"hue","range":[-0.5,0.5],"probability":1.0}]}],"recipe":null,"effort":"quick","seed":0,"seeds":null,"model":"auto","device":"auto","scheduler":null,"all_domains":false,"tuning":null,"size":null,"images_per_domain":null,"folds":null,"authors_ranges":false}','queued',1.79828743679050803185e+09,1.79828743679050803185e+09,0.0,NULL,'',0,5.15816000000000052239e+00,2);
INSERT INTO "runs" VALUES('ad2e4b5879','Rotated MNIST, all training domains','{"version":1,"data":"rotated-mnist","hold_out":null,"methods":[],"rule":"guarded","candidates":[{"version":1,"steps":[{"name":"hue","range":[-0.5,0.5],"probability":1.0}]}],"recipe":null,"effort":"quick","seed":1,"seeds":null,"model":"auto","device":"auto","scheduler":null,"all_domains":false,"tuning":null,"size":null,"images_per_domain":null,"folds":null,"authors_ranges":false}','queued',1.79828743703360128397e+09,1.79828743703360128397e+09,0.0,NULL,'',1,5.15888,2);
INSERT INTO "runs" VALUES('b68b43b1fb','Rotated MNIST, all training domains','{"version":1,"data":"rotated-mnist","hold_out":null,"methods":[],"rule":"guarded","candidates":[{"version":1,"steps":[{"name":"hue","range":[-0.5,0.5],"probability":1.0}]}],"recipe":null,"effort":"quick","seed":2,"seeds":null,"model":"auto","device":"auto","scheduler":null,"all_domains":false,"tuning":null,"size":null,"images_per_domain":null,"folds":null,"authors_ranges":false}','queued',1.79828743721226954463e+09,1.79828743721226954463e+09,0.0,NULL,'',0,5.1614,2);
CREATE TABLE speeds (
        device TEXT NOT NULL,
        work TEXT NOT NULL,
        seconds REAL NOT NULL,
        reference_seconds REAL NOT NULL,
        PRIMARY KEY (device, work)
    );
CREATE TABLE trials (key TEXT PRIMARY KEY, result TEXT NOT NULL);
CREATE INDEX runs_by_status ON runs (status);
COMMIT;
PRAGMA user_version = 2;
