require "securerandom"
require_relative "gateway"

Member = Struct.new(:id, :card, :monthly_cents, :paid_until)

class Renewals
  def initialize(gateway)
    @gateway = gateway
  end

  def renew(member, today)
    return :not_due if member.paid_until > today

    charge(member)
    member.paid_until = member.paid_until.next_month
    :renewed
  rescue Gateway::Declined
    :declined
  end

  private

  def charge(member)
    request_id = SecureRandom.uuid
    @gateway.charge(member.card, member.monthly_cents, request_id: request_id)
  end
end
