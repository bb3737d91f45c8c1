-- Turns the `counts`, `lines`, `metrics` and `measurements` of format 1 into samples. migrate.c then
-- adds the values of `counts`, a column at a time.

-- These empty tables are found only where the report lacks its own.
ATTACH ':memory:' AS blank;
CREATE TABLE blank.lines (kernel_id, launch_counts_id, file_id, line, counts_id);
CREATE TABLE blank.metrics (id, name, unit);
CREATE TABLE blank.measurements (launch_id, metric_id, value);

-- A launch's counts keep their id, as a set of one sample.
INSERT INTO sample_sets
SELECT id FROM old.counts
WHERE id NOT IN (SELECT counts_id FROM lines) OR id IN (SELECT launch_counts_id FROM lines)
   OR id IN (SELECT counts_id FROM launches);
INSERT INTO samples SELECT id, 'work', gaps, NULL FROM sample_sets JOIN old.counts USING (id);
INSERT INTO sample_set_members SELECT id, id FROM sample_sets;

-- A line becomes a site without an offset. A reference to nothing breaks a NOT NULL.
CREATE TABLE line_sites (
    id INTEGER PRIMARY KEY, kernel_id, file_id, line, launch_counts_id NOT NULL, counts_id NOT NULL);
INSERT INTO line_sites
SELECT NULL, kernel_id, file_id, line, (SELECT id FROM sample_sets WHERE id = launch_counts_id),
       (SELECT id FROM old.counts WHERE id = counts_id)
FROM lines;
INSERT INTO sites SELECT id, kernel_id, NULL, NULL, file_id, line FROM line_sites;

-- A launch's measurements become a sample, whose id is the launch's, negated.
INSERT INTO sample_metrics
SELECT NULL, name, unit, 'hardware', 'hardware', 'launch' FROM metrics ORDER BY id;
INSERT INTO launch_samples SELECT DISTINCT launch_id, -launch_id FROM measurements;
INSERT INTO samples SELECT sample_id, 'hardware', NULL, NULL FROM launch_samples;
INSERT INTO sample_values
SELECT -launch_id, s.id, value, 0
FROM measurements LEFT JOIN metrics m ON m.id = metric_id LEFT JOIN sample_metrics s USING (name);

DETACH blank;
