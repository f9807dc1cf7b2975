require "timeout"

class Gateway
  Declined = Class.new(StandardError)

  def initialize(client)
    @client = client
  end

  def charge(card, cents, request_id:)
    response = @client.post(
      "/charges",
      { card: card, amount: cents },
      { "Idempotency-Key" => request_id }
    )
    raise Declined, response["reason"] unless response["paid"]

    response["id"]
  end
end
