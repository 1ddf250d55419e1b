package hunts

import (
	"fmt"
	"log"
	"math"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// soundTests have no bug, though their traffic comes near to one.
var soundTests = map[string]func(*shop){
	"fixtures":           resetFixtures,
	"new_price":          setNewPrice,
	"checked_count":      checkThenSetCount,
	"checked_list":       checkThenSetList,
	"replacement":        replaceWhole,
	"optimistic_loop":    retryOnVersion,
	"token":              transferWithToken,
	"guard_on_another":   guardByAnotherItem,
	"ttl_filter":         filterExpired,
	"first_few":          readLatest,
	"many_retries":       createOnceEach,
	"one_item_in_common": shareOneItem,
}

// resetFixtures puts one item afresh before each case, which then reads it.
func resetFixtures(s *shop) {
	for i, plan := range []string{"free", "paid", "paid", "free"} {
		s.put("accounts", item{"id": text("fixture"), "owner": text("Lan"), "plan": text(plan), "seats": number(i / 2)})
		if i == 2 {
			check(s.update("accounts", "fixture", "SET seats = :n", "", item{":n": number(9)}))
		}
		expect(textOf(s.get("accounts", "fixture")["plan"]), plan)
	}
}

// setNewPrice reads an item only to see that it is there.
func setNewPrice(s *shop) {
	expect(s.get("products", "tea") != nil, true)
	check(s.update("products", "tea", "SET price = :new", "", item{":new": number(4)}))
	expect(numberOf(s.get("products", "tea")["price"]), 4)
}

// replaceWhole does the same, and then puts an item that happens to be much like the old.
func replaceWhole(s *shop) {
	expect(s.get("products", "salt") != nil, true)
	s.put("products", item{"id": text("salt"), "price": number(1), "origin": text("sea")})
}

// checkThenSetCount reads only to check its put, as most tests of an update do.
func checkThenSetCount(s *shop) {
	s.put("accounts", item{"id": text("aged"), "age": number(30)})
	expect(numberOf(s.get("accounts", "aged")["age"]), 30)
	check(s.update("accounts", "aged", "SET age = :n", "", item{":n": number(31)}))
}

// checkThenSetList stores a list that happens to be the old one and a member more.
func checkThenSetList(s *shop) {
	tags := func(members ...types.AttributeValue) types.AttributeValue {
		return &types.AttributeValueMemberL{Value: members}
	}
	s.put("accounts", item{"id": text("tagged"), "tags": tags(text("new"))})
	expect(s.get("accounts", "tagged") != nil, true)
	check(s.update("accounts", "tagged", "SET tags = :all", "", item{":all": tags(text("new"), text("paid"))}))
}

// retryOnVersion may read a stale item, since its condition finds that out.
func retryOnVersion(s *shop) {
	s.put("accounts", item{"id": text("versioned"), "version": number(1)})
	for range 3 {
		read := numberOf(s.getEventually("accounts", "versioned")["version"])
		err := s.update("accounts", "versioned", "SET version = :next, writer = :me", "version = :read OR writer = :me",
			item{":read": number(read), ":next": number(read + 1), ":me": text("me")})
		if !conditionFailed(err) {
			check(err)
			expect(numberOf(s.get("accounts", "versioned")["version"]), 2)
			return
		}
	}
	log.Fatal("FAIL: gave up")
}

func transferWithToken(s *shop) {
	for range 2 {
		check(s.transact(dynamodb.TransactWriteItemsInput{
			ClientRequestToken: new("transfer-1"),
			TransactItems:      []types.TransactWriteItem{credit("giver", -2), credit("taker", 2)},
		}))
	}
	expect(numberOf(s.get("accounts", "taker")["balance"]), 2)
}

// guardByAnotherItem writes a count back in a transaction that only one writer of that count can make.
func guardByAnotherItem(s *shop) {
	s.put("accounts", item{"id": text("ledger"), "entries": number(0)})
	next := numberOf(s.get("accounts", "ledger")["entries"]) + 1
	check(s.transact(dynamodb.TransactWriteItemsInput{TransactItems: []types.TransactWriteItem{
		{Put: &types.Put{TableName: new("accounts"), Item: item{"id": text("ledger"), "entries": number(next)}}},
		{Put: &types.Put{
			TableName: new("orders"), Item: item{"customer": text("ledger"), "id": number(next)},
			ConditionExpression: new("attribute_not_exists(id)"),
		}},
	}}))
}

func filterExpired(s *shop) {
	now := int(time.Now().Unix())
	s.put("sessions", item{"id": text("past"), "expires": number(now - 60)})
	s.put("sessions", item{"id": text("future"), "expires": number(now + 3600)})
	s.put("sessions", item{"id": text("for ever"), "expires": number(math.MaxInt)})
	s.put("sessions", item{"id": text("pinned"), "expires": text("never")})
	live := 0
	for pages := dynamodb.NewScanPaginator(s.db, &dynamodb.ScanInput{
		TableName: new("sessions"), ConsistentRead: new(true),
		FilterExpression: new("expires > :now"), ExpressionAttributeValues: item{":now": number(now)},
	}); pages.HasMorePages(); {
		live += len(must(pages.NextPage(s.ctx)).Items)
	}
	expect(live, 2)
}

// readLatest needs no second page, since two items never fill the first.
func readLatest(s *shop) {
	for id := range 3 {
		s.put("orders", item{"customer": text("Mai"), "id": number(id)})
	}
	latest := ordersOf("Mai")
	latest.Limit, latest.ScanIndexForward = new(int32(2)), new(false)
	expect(len(must(s.db.Query(s.ctx, latest)).Items), 2)
}

// createOnceEach has many shapes whose retries fail their condition, and so never give the SDK its tokens back.
func createOnceEach(s *shop) {
	var workers sync.WaitGroup
	for kind := range 4 {
		workers.Go(func() {
			for i := range 16 {
				name := fmt.Sprint("mark", kind)
				err := s.update("accounts", fmt.Sprint(name, i), "SET "+name+" = :n", "attribute_not_exists(id)",
					item{":n": number(i)})
				if !conditionFailed(err) {
					check(err)
				}
			}
		})
	}
	workers.Wait()
}

// shareOneItem has clients whose retries cannot be told apart by their keys.
func shareOneItem(s *shop) {
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for i := range 3 {
				s.depositOnce("shared", fmt.Sprint(worker, "-", i), 1)
				check(s.transact(dynamodb.TransactWriteItemsInput{
					TransactItems: []types.TransactWriteItem{credit("fund", 1)},
				}))
			}
		})
	}
	workers.Wait()
	expect(numberOf(s.get("accounts", "shared")["balance"]), 24)
	expect(numberOf(s.get("accounts", "fund")["balance"]), 24)
}
