-- What the reports of `nsys stats` read: the events of an export that overlap the table `period`.
-- A `length` is without cuprobe's pauses.
CREATE TABLE call AS
SELECT start, end AS stop, end - start - coalesce(ns, 0) AS length, globalTid AS thread,
       globalTid >> 24 & 16777215 AS pid, globalTid & 16777215 AS tid, correlationId AS correlation,
       nameId, returnValue
FROM period, CUPTI_ACTIVITY_KIND_RUNTIME LEFT JOIN CUPROBE_PAUSED USING (globalTid, start, end)
WHERE end >= since AND start <= until;

CREATE TABLE span AS
WITH domains AS (
    SELECT DISTINCT domainId AS id, globalTid >> 24 AS process, text AS domain FROM NVTX_EVENTS
    WHERE eventType = 75)
SELECT NVTX_EVENTS.rowid AS id, start, end AS stop, end - start - coalesce(ns, 0) AS length,
       globalTid AS thread, globalTid >> 24 & 16777215 AS pid, globalTid & 16777215 AS tid,
       CASE eventType WHEN 59 THEN 'PushPop' ELSE 'StartEnd' END AS style,
       text, domain, coalesce(domain, '') || ':' || text AS name
FROM period, NVTX_EVENTS LEFT JOIN CUPROBE_PAUSED USING (globalTid, start, end)
LEFT JOIN domains ON domains.id = domainId AND process = globalTid >> 24
WHERE eventType IN (59, 60) AND end >= since AND start <= until;

-- What ran on a GPU. `source` is the row of a kernel, and NULL for a copy or a memset.
CREATE TABLE work AS
WITH all_work AS (
    SELECT start, end AS stop, globalPid, correlationId, deviceId, contextId, streamId,
           rowid AS source, NULL AS operation, NULL AS bytes, NULL AS srcKind, NULL AS dstKind
    FROM CUPTI_ACTIVITY_KIND_KERNEL
    UNION ALL
    SELECT start, end, globalPid, correlationId, deviceId, contextId, streamId,
           NULL, '[CUDA memcpy ' || label || ']', bytes, srcKind, dstKind
    FROM CUPTI_ACTIVITY_KIND_MEMCPY JOIN ENUM_CUDA_MEMCPY_OPER ON id = copyKind
    UNION ALL
    SELECT start, end, globalPid, correlationId, deviceId, contextId, streamId,
           NULL, '[CUDA memset]', bytes, memKind, NULL
    FROM CUPTI_ACTIVITY_KIND_MEMSET)
SELECT start, stop, stop - start AS length, globalPid >> 24 & 16777215 AS pid,
       correlationId AS correlation, deviceId AS device, contextId AS context, streamId AS stream,
       source, operation, bytes, srcKind, dstKind
FROM period, all_work WHERE stop >= since AND start <= until;

CREATE INDEX call_by_thread ON call (thread, start);
CREATE INDEX span_by_thread ON span (thread, start);
CREATE INDEX work_by_call ON work (pid, correlation);
