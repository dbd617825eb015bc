-- Takes the store's lock alone. Every audience's writers queue behind one who waits for that, so a stuck audience
-- would hold up all the others. So this leaves the queue after a moment, until those who held the lock have ended.
-- It stays twice as long each time, or busy audiences would starve it.
DO $$
DECLARE
	product INTEGER := hashtext('superagent');
	store INTEGER := hashtext(current_schema());
	millis INTEGER := 20;
	holders TEXT[];
BEGIN
	SET LOCAL idle_in_transaction_session_timeout = '10s';
	LOOP
		BEGIN
			PERFORM set_config('lock_timeout', CAST(millis AS TEXT), true);
			PERFORM pg_advisory_xact_lock(product, store);
			SET LOCAL lock_timeout TO DEFAULT;
			RETURN;
		EXCEPTION WHEN lock_not_available THEN
			millis := 2 * millis;
		END;
		holders := ARRAY(SELECT virtualtransaction FROM pg_locks
			WHERE locktype = 'advisory' AND granted AND classid = CAST(product AS OID) AND objid = CAST(store AS OID)
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()));
		WHILE EXISTS (SELECT 1 FROM pg_locks WHERE virtualtransaction = ANY (holders)) LOOP
			PERFORM pg_sleep(0.01);
		END LOOP;
	END LOOP;
END $$
