import asyncio

from agent.research.assemble import bare_result
from agent.schema.evidence import ORIGINAL_URL, Evidence
from agent.schema.job import Job
from agent.schema.request import Request
from agent.store import schema, uploads
from agent.store.reviews import ReviewStore
from agent.store.runs import Record, RunStore
from agent.store.shares import ShareStore
from agent.store.uploads import Upload, UploadStore

PDF = Upload("doc://a.pdf", "a.pdf", b"%PDF-" + b"x" * 95)


async def saved(database, owner="ann", **fields):
    job = Job(request=Request(question="Why?"), owner=owner, **fields)
    result = bare_result(job, None, "answered")
    await RunStore(database).finish(Record(result=result, evidence=Evidence()), owner)
    return job, result


async def test_one_of_two_decisions_at_once_is_saved_and_all_goes_with_the_run(database):
    (job, result), reviews, shares = await saved(database), ReviewStore(database), ShareStore(database)
    for version, evidence in ((1, Evidence(failures={"a": "b"})), (2, None)):
        rivals = [result.model_copy(update={"version": version, "title": title}) for title in "AB"]
        won = await asyncio.gather(*(reviews.save(each, evidence, "{}") for each in rivals))
        stored = await reviews.get(job.id, "ann")
        assert (sum(won), stored.record.result, stored.original) == (1, rivals[won.index(True)], result)
        assert stored.record.evidence.failures == {"a": "b"}
        assert stored.record == await RunStore(database).record(job.id, "ann")
    token = await shares.share(job.id, "ann", "page")
    await shares.revoke(job.id, "bob")
    assert (await shares.share(job.id, "bob", "theirs"), await shares.page(token)) == (None, "page")
    await UploadStore(database).keep(job, [PDF])
    await RunStore(database).delete(job.id, "ann")
    for table in (schema.reviews, schema.shares, schema.uploads):
        assert await database.read(lambda c, table=table: c.execute(table.select()).all()) == []


async def test_files_are_their_owners_follow_a_conversation_and_go_oldest_first(database, monkeypatch):
    monkeypatch.setattr(uploads, "OWNER_BYTES", 250)
    monkeypatch.setattr(uploads, "ALL_BYTES", 350)
    store = UploadStore(database)

    async def run(owner, files=(PDF,), **fields):
        job, _ = await saved(database, owner, **fields)
        await store.keep(job, files)
        return job

    async def kept(*jobs):
        return [await store.get(job.id, job.owner, PDF.url) == PDF for job in jobs]

    first = await run("ann", [PDF, Upload("doc://b.txt", "b.txt", b"text"), PDF._replace(url=ORIGINAL_URL)])
    follow_up, thief = [await run(owner, (), follows=first.id) for owner in ("ann", "bob")]
    assert await kept(first, follow_up, thief) == [True, True, False]
    assert [await store.name(first.id, "ann", url) for url in ("doc://b.txt", ORIGINAL_URL)] == [None, None]
    assert await store.get(first.id, "bob", PDF.url) is None
    later = [await run("ann"), await run("ann")]
    assert await kept(first, follow_up, *later) == [False, False, True, True]
    later += [await run("bob"), await run("cat")]
    assert await kept(*later) == [False, True, True, True]
