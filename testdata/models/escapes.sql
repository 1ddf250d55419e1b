-- Names stay text.
CREATE TABLE "1e3" (
  "no" STRING, "${var.x}" NUMBER, PRIMARY KEY ("no", "${var.x}"),
  GLOBAL INDEX flipped ("${var.x}") PROJECTION INCLUDE ("%{if}", "a: ""b"" \ #c")
);
SHOW CREATE TABLE "1e3" AS CLOUDFORMATION;
SHOW CREATE TABLE "1e3" AS TERRAFORM;

CREATE TABLE vault ("{{resolve:ssm:key}}" STRING PRIMARY KEY);
SHOW CREATE TABLE vault AS CLOUDFORMATION;
