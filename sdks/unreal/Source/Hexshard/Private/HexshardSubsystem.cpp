#include "HexshardSubsystem.h"

#include "Engine/Engine.h"
#include "Engine/GameInstance.h"
#include "GameFramework/PlayerController.h"

void UHexshardSubsystem::Initialize(FSubsystemCollectionBase& Collection)
{
	Super::Initialize(Collection);
	Ticker = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateUObject(this, &UHexshardSubsystem::Poll));
	GEngine->OnNetworkFailure().AddUObject(this, &UHexshardSubsystem::HandleNetworkFailure);
}

void UHexshardSubsystem::Deinitialize()
{
	GEngine->OnNetworkFailure().RemoveAll(this);
	FTSTicker::RemoveTicker(Ticker);
	Account = hexshard::Account();
	Super::Deinitialize();
}

void UHexshardSubsystem::LogIn(const FString& Url, const FString& Name, const FString& Password, bool bRegister,
                               const FString& SavedLogin)
{
	using hexshard::Utf8;
	auto Created = hexshard::Account::create(
	    {Utf8(Url).c_str(), Utf8(Name).c_str(), Utf8(Password).c_str(), bRegister, Utf8(SavedLogin).c_str(), {}});
	Account = std::move(*Created);
	if (!Created)
	{
		OnRefused.Broadcast(hexshard::Text(Created.code), hexshard::Text(Created.message));
	}
}

void UHexshardSubsystem::Join(const FString& Destination)
{
	bHasTravelled = false;
	const auto Request = Account.join(hexshard::Utf8(Destination));
	if (!Request)
	{
		OnRefused.Broadcast(hexshard::Text(Request.code), hexshard::Text(Request.message));
	}
}

bool UHexshardSubsystem::Poll(float DeltaSeconds)
{
	while (const auto Event = Account.poll())
	{
		APlayerController* Controller = GetGameInstance()->GetFirstLocalPlayerController();
		if (Event->kind == HS_EVENT_KIND_READY)
		{
			OnLoggedIn.Broadcast(hexshard::Text(*Account.saved_login()));
		}
		else if (Event->kind != HS_EVENT_KIND_SEAT)
		{
			OnRefused.Broadcast(hexshard::Text(Event->code), hexshard::Text(Event->text));
		}
		else if (Controller)
		{
			bHasTravelled = true;
			Controller->ClientTravel(hexshard::Text(Event->seat.travel_url), TRAVEL_Absolute);
		}
		else
		{
			OnRefused.Broadcast(TEXT("bad_request"), TEXT("there is no local player to travel with"));
		}
	}
	return true;
}

void UHexshardSubsystem::HandleDeparture(const FString& Code, const FString& Message)
{
	bHasTravelled = false;
	if (Code == TEXT("moved"))
	{
		Join(FString());
	}
	else
	{
		OnRefused.Broadcast(Code, Message);
	}
}

void UHexshardSubsystem::HandleNetworkFailure(UWorld* World, UNetDriver* Driver, ENetworkFailure::Type Type,
                                              const FString& Message)
{
	// A server that has died says nothing. Control knows where the player belongs now.
	if (bHasTravelled && (Type == ENetworkFailure::ConnectionTimeout || Type == ENetworkFailure::ConnectionLost))
	{
		Join(FString());
	}
}
