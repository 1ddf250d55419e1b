package hunts

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// bugs has a test for each code, which passes on a plain server, and the request that is wrong unless it is mended.
var bugs = map[string]struct {
	test                               func(*shop)
	operation, table, index, statement string // the last is only its start
}{
	"short_page":   {listOrders, "Query", "orders", "", "SELECT * FROM orders WHERE customer = 'An' CONSISTENT"},
	"unprocessed":  {importOrders, "BatchWriteItem", "orders", "", "REPLACE INTO orders VALUES {'customer': 'Chi'"},
	"unordered":    {priceBasket, "BatchGetItem", "products", "", "SELECT * FROM products WHERE id = 'rice'"},
	"stale_read":   {signUp, "GetItem", "accounts", "", "SELECT * FROM accounts WHERE id = 'new'"},
	"stale_index":  {findUnpaid, "Query", "orders", "by_status", "SELECT * FROM orders USING INDEX by_status"},
	"lost_reply":   {deposit, "UpdateItem", "accounts", "", "UPSERT accounts ADD balance 5 WHERE id = 'saver'"},
	"conflict":     {transfer, "TransactWriteItems", "accounts", "", "UPSERT accounts ADD balance -7"},
	"expired_item": {refuseOldSession, "GetItem", "sessions", "", "SELECT * FROM sessions WHERE id = 'old'"},
	"lost_update":  {sell, "PutItem", "products", "", "REPLACE INTO products VALUES {'id': 'soap', 'stock': 7"},
	"ttl_unit":     {openSession, "PutItem", "sessions", "", "REPLACE INTO sessions VALUES {'expires': "},
}

func listOrders(s *shop) {
	for id := range 3 {
		s.put("orders", item{"customer": text("An"), "id": number(id)})
	}
	if s.mended {
		expect(len(s.queryAll(ordersOf("An"))), 3)
	} else {
		expect(len(must(s.db.Query(s.ctx, ordersOf("An"))).Items), 3)
	}
}

func importOrders(s *shop) {
	left := map[string][]types.WriteRequest{}
	for id := range 4 {
		order := &types.PutRequest{Item: item{"customer": text("Chi"), "id": number(id)}}
		left["orders"] = append(left["orders"], types.WriteRequest{PutRequest: order})
	}
	for again := true; again; again = s.mended && len(left) > 0 {
		left = must(s.db.BatchWriteItem(s.ctx, &dynamodb.BatchWriteItemInput{RequestItems: left})).UnprocessedItems
	}
	expect(len(s.queryAll(ordersOf("Chi"))), 4)
}

func priceBasket(s *shop) {
	basket := []string{"rice", "salt", "tea"}
	left := map[string]types.KeysAndAttributes{
		"products": {Keys: []item{key("rice"), key("salt"), key("tea")}, ConsistentRead: new(true)},
	}
	var products []item
	for len(left) > 0 {
		reply := must(s.db.BatchGetItem(s.ctx, &dynamodb.BatchGetItemInput{RequestItems: left}))
		products, left = append(products, reply.Responses["products"]...), reply.UnprocessedKeys
	}
	prices := map[string]int{}
	for i, product := range products {
		name := basket[i]
		if s.mended {
			name = textOf(product["id"])
		}
		prices[name] = numberOf(product["price"])
	}
	expect(prices, map[string]int{"rice": 3, "salt": 1, "tea": 2})
}

func signUp(s *shop) {
	s.put("accounts", item{"id": text("new"), "owner": text("Lan")})
	get := s.getEventually
	if s.mended {
		get = s.get
	}
	expect(textOf(get("accounts", "new")["owner"]), "Lan")
}

func findUnpaid(s *shop) {
	s.put("orders", item{"customer": text("Huy"), "id": number(1), "status": text("unpaid")})
	unpaid := &dynamodb.QueryInput{
		TableName: new("orders"), IndexName: new("by_status"), KeyConditionExpression: new("#s = :s"),
		ExpressionAttributeNames:  map[string]string{"#s": "status"},
		ExpressionAttributeValues: item{":s": text("unpaid")},
	}
	found := s.queryAll(unpaid)
	for ; s.mended && len(found) == 0; found = s.queryAll(unpaid) {
		time.Sleep(50 * time.Millisecond)
	}
	expect(len(found), 1)
}

func deposit(s *shop) {
	if s.mended {
		s.depositOnce("saver", "deposit-1", 5)
	} else {
		check(s.update("accounts", "saver", "ADD balance :amount", "", item{":amount": number(5)}))
	}
	expect(numberOf(s.get("accounts", "saver")["balance"]), 5)
}

// depositOnce takes a failed condition for its own earlier success.
func (s *shop) depositOnce(account, id string, amount int) {
	ids := &types.AttributeValueMemberSS{Value: []string{id}}
	err := s.update("accounts", account, "ADD balance :amount, deposits :ids", "NOT contains(deposits, :id)",
		item{":amount": number(amount), ":ids": ids, ":id": text(id)})
	if !conditionFailed(err) {
		check(err)
	}
}

func transfer(s *shop) {
	input := dynamodb.TransactWriteItemsInput{
		TransactItems: []types.TransactWriteItem{credit("payer", -7), credit("payee", 7)},
	}
	if s.mended {
		check(s.transact(input))
	} else {
		must(s.db.TransactWriteItems(s.ctx, &input))
	}
	expect(numberOf(s.get("accounts", "payee")["balance"]), 7)
}

func refuseOldSession(s *shop) {
	now := int(time.Now().Unix())
	old := item{"id": text("old"), "expires": number(now - 60)}
	must(s.db.BatchWriteItem(s.ctx, &dynamodb.BatchWriteItemInput{
		RequestItems: map[string][]types.WriteRequest{"sessions": {{PutRequest: &types.PutRequest{Item: old}}}},
	}))
	session := s.get("sessions", "old")
	isValid := session != nil && (!s.mended || numberOf(session["expires"]) > now)
	expect(isValid, false)
}

func sell(s *shop) {
	s.put("products", item{"id": text("soap"), "stock": number(10), "version": text("first")})
	soap := s.get("products", "soap")
	soap["stock"] = number(numberOf(soap["stock"]) - 3)
	if s.mended {
		read := soap["version"]
		soap["version"] = text("sale-1")
		must(s.db.PutItem(s.ctx, &dynamodb.PutItemInput{
			TableName: new("products"), Item: soap, ConditionExpression: new("version IN (:read, :mine)"),
			ExpressionAttributeValues: item{":read": read, ":mine": soap["version"]},
		}))
	} else {
		s.put("products", soap)
	}
	expect(numberOf(s.get("products", "soap")["stock"]), 7)
}

func openSession(s *shop) {
	end := time.Now().Add(time.Hour)
	expires := end.UnixMilli()
	if s.mended {
		expires = end.Unix()
	}
	s.put("sessions", item{"id": text("fresh"), "expires": number(int(expires))})
	expect(s.get("sessions", "fresh") != nil, true)
}
