-- The rows of an export that follow from its other rows.
INSERT INTO TARGET_INFO_CUDA_DEVICE SELECT DISTINCT id, id, pid FROM TARGET_INFO_GPU, PROCESSES;

-- A thread has its program's name, unless it takes another, which cuprobe does not record.
INSERT INTO StringIds (value) SELECT name FROM PROCESSES EXCEPT SELECT value FROM StringIds;
INSERT INTO ThreadNames (nameId, globalTid)
SELECT min(StringIds.id), globalTid
FROM (SELECT DISTINCT globalTid FROM CUPTI_ACTIVITY_KIND_RUNTIME UNION SELECT globalTid FROM NVTX_EVENTS)
JOIN PROCESSES ON globalPid = globalTid >> 24 << 24 JOIN StringIds ON value = name
GROUP BY globalTid;

INSERT INTO TARGET_INFO_CUDA_STREAM (processId, contextId, streamId, hwId)
SELECT DISTINCT globalPid >> 24, contextId, streamId, deviceId FROM CUPTI_ACTIVITY_KIND_KERNEL
UNION SELECT globalPid >> 24, contextId, streamId, deviceId FROM CUPTI_ACTIVITY_KIND_MEMCPY
UNION SELECT globalPid >> 24, contextId, streamId, deviceId FROM CUPTI_ACTIVITY_KIND_MEMSET;
-- hwId has only carried the GPU's number this far.
INSERT INTO TARGET_INFO_CUDA_CONTEXT_INFO (hwId, vmId, processId, deviceId, contextId)
SELECT DISTINCT 0, 0, processId, hwId, contextId FROM TARGET_INFO_CUDA_STREAM;
UPDATE TARGET_INFO_CUDA_STREAM SET hwId = 0, vmId = 0;

WITH kinds (pattern, type) AS (VALUES
    ('cu*EventSynchronize*', 1), ('cu*StreamWaitEvent*', 2), ('cu*StreamSynchronize*', 3),
    ('cudaDeviceSynchronize*', 4), ('cuCtxSynchronize*', 4)),
names AS (SELECT DISTINCT id AS nameId, type FROM StringIds JOIN kinds ON value GLOB pattern)
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, correlationId, globalPid, syncType)
SELECT start, end, correlationId, globalTid >> 24 << 24, type
FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN names USING (nameId) ORDER BY start;

INSERT INTO ANALYSIS_DETAILS SELECT 0, max(end) - min(start), min(start), max(end)
FROM (SELECT min(start) AS start, max(end) AS end FROM CUPTI_ACTIVITY_KIND_RUNTIME
      UNION ALL SELECT min(start), max(end) FROM CUPTI_ACTIVITY_KIND_KERNEL);
COMMIT;
